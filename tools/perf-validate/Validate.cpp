#include "tools/perf-validate/Validate.h"

#include "passes/reports/Text.h"
#include "support/Bytes.h"
#include "support/Files.h"
#include "support/Inputs.h"
#include "support/Suggest.h"
#include "support/Yaml.h"
#include "tools/perf-validate/Adapter.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

#include <cmath>
#include <map>

using llvm::Error;
using llvm::StringRef;

namespace perf::validate {
namespace {

struct Kind {
  StringRef name, description;
  llvm::Expected<Outcome> (*adapter)(StringRef path);
  /// In its place, for a kind that has profiles.
  llvm::Expected<Outcome> (*profiled)(const Request &) = nullptr;
};

constexpr Kind kinds[] = {
    {"loop-nest", "given mappings, with their energy and cycles",
     validateLoopNest},
    {"mapper", "mapping searches, with the best results known", validateMapper},
    {"sparse", "given mappings of sparse layers, with their energy and cycles",
     validateSparse},
    {"systolic", "layers on systolic arrays, with cycles and SRAM accesses",
     validateSystolic},
    {"gpu-kernels", "GPU kernels, with their times", nullptr,
     validateGpuKernels},
    {"gpu-models", "models on one GPU, with their times and energies", nullptr,
     validateGpuModels},
    {"edge", "whole models on CPUs and edge devices, with their times", nullptr,
     validateEdge},
    {"collectives", "collectives on clusters, with their times", nullptr,
     validateCollectives},
    {"training", "training runs on clusters, with their step times", nullptr,
     validateTraining},
    {"serving", "LLM serving runs, with their latencies", nullptr,
     validateServing},
    {"trace", "a PyTorch profiler trace, op by op", nullptr, validateTrace},
};

/// Relative errors, predicted / measured - 1.
struct Errors {
  size_t count = 0;
  double sumOfSizes = 0, worst = 0;

  void add(const Comparison &comparison) {
    const double error = comparison.predicted / comparison.measured - 1;
    ++count;
    sumOfSizes += std::abs(error);
    if (std::abs(error) > std::abs(worst))
      worst = error;
  }
};

struct Block {
  Errors all;
  std::map<StringRef, Errors> groups;
};

} // namespace

Error tooManyRows(SourceLoc loc) {
  return makeError(std::move(loc),
                   llvm::formatv("this passes the limit of {0:N} rows; split "
                                 "the table",
                                 maxTableRows));
}

std::string reasonOf(Error error) {
  std::string reason;
  llvm::handleAllErrors(
      std::move(error),
      [&](const LocatedError &located) {
        reason = located.message;
        for (const Note &note : located.notes)
          reason += "; " + note.message;
      },
      [&](const llvm::ErrorInfoBase &other) { reason = other.message(); });
  return reason;
}

/// The columns that `name` takes on a terminal.
static size_t columns(StringRef name) {
  const int width = llvm::sys::unicode::columnWidthUTF8(name);
  return width < 0 ? name.size() : size_t(width);
}

static void printBlock(llvm::raw_ostream &os, StringRef quantity,
                       const Block &block) {
  size_t width = quantity.size();
  for (const auto &[name, errors] : block.groups)
    width = std::max(width, columns(name) + 2);
  os << "\n"
     << llvm::left_justify(quantity, width)
     << "   rows  mean |error|      worst\n";
  const auto printLine = [&](StringRef name, const Errors &errors) {
    // What rounds to zero is printed without a minus sign.
    const double worst = std::abs(errors.worst) < 5e-6 ? 0 : errors.worst;
    (os << "  " << name).indent(width - 2 - columns(name)) << llvm::format(
        " %6zu %12.3f%% %+9.3f%%\n", errors.count,
        100 * errors.sumOfSizes / double(errors.count), 100 * worst);
  };
  printLine("all", block.all);
  for (const auto &[name, errors] : block.groups)
    printLine(name, errors);
}

static void printCoverage(llvm::raw_ostream &os,
                          llvm::ArrayRef<Comparison> comparisons) {
  size_t given = 0, held = 0;
  for (const Comparison &each : comparisons) {
    const double ratio = each.measured / each.predicted;
    given += each.interval.has_value();
    held += each.interval && ratio >= each.interval->low &&
            ratio <= each.interval->high;
  }
  if (given > 0)
    os << "The 90% intervals hold " << held << " of " << given
       << " measurements.\n";
}

static void printSummary(llvm::raw_ostream &os, const Outcome &outcome) {
  if (!outcome.unread.empty())
    os << "Columns that are not read: " << printable(outcome.unread) << ".\n";
  for (const std::string &line : outcome.details)
    os << line << "\n";
  os << "Predicted " << outcome.rows - outcome.failures.size() << " of "
     << outcome.rows << (outcome.rows == 1 ? " row" : " rows") << ".\n";
  if (outcome.comparisons.empty())
    os << "There are no measurements to compare with.\n";
  printCoverage(os, outcome.comparisons);
  llvm::MapVector<StringRef, Block> blocks;
  for (const Comparison &comparison : outcome.comparisons) {
    Block &block = blocks[comparison.quantity];
    block.all.add(comparison);
    for (const std::string &group : comparison.groups)
      block.groups[group].add(comparison);
  }
  for (const auto &[quantity, block] : blocks)
    printBlock(os, quantity, block);
}

std::string describeKinds() {
  std::string text;
  for (const Kind &kind : kinds)
    text += llvm::formatv("  {0,-13}{1}\n", kind.name, kind.description);
  return text;
}

Error run(const Request &request, llvm::raw_ostream &out,
          llvm::raw_ostream &warnings) {
  const Kind *kind = llvm::find_if(kinds, [&](const Kind &candidate) {
    return sameKey(candidate.name, request.kind);
  });
  if (kind == std::end(kinds)) {
    const auto names =
        llvm::to_vector(llvm::map_range(kinds, std::mem_fn(&Kind::name)));
    return makeError({}, "unknown kind of table '" + request.kind + "'; " +
                             suggest(request.kind, names));
  }
  if (llvm::sys::fs::is_regular_file(request.table) &&
      llvm::sys::fs::equivalent(request.table, request.predictions))
    return makeError({request.table}, "the predictions would overwrite the "
                                      "measurements; name another file");

  if (llvm::sys::fs::equivalent(request.table, request.calibrate))
    return makeError({request.table}, "the profile would overwrite the "
                                      "measurements; name another file");
  if (hasDataExtension(request.calibrate) &&
      llvm::sys::fs::exists(request.calibrate))
    return makeError({request.calibrate},
                     "--calibrate writes a profile, which would replace this "
                     "table; name a new .yaml file");
  if (!kind->profiled && !(request.profile + request.calibrate).empty())
    return makeError({}, "'" + kind->name +
                             "' has no fitted constants, so it takes neither "
                             "--profile nor --calibrate");
  if (kind->name != "trace" && !(request.arch + request.target).empty())
    return makeError({}, "--arch and --target are for a trace; each row of a "
                         "table names its own device");

  // A profile may be refitted in place.
  const InputGuard guard(
      llvm::sys::fs::equivalent(request.profile, request.calibrate)
          ? request.profile
          : "");
  // Some kinds read their table twice, and it may be a pipe.
  freezeInputs();
  llvm::Expected<Outcome> outcome =
      kind->profiled ? kind->profiled(request) : kind->adapter(request.table);
  if (!outcome)
    return outcome.takeError();
  std::vector<OutputFile> files;
  if (!request.predictions.empty())
    files.push_back({request.predictions, std::move(outcome->predictions)});
  if (!request.calibrate.empty())
    files.push_back({request.calibrate, std::move(outcome->profile)});
  if (Error error = writeOutputs(files))
    return error;
  for (const Note &warning : outcome->warnings)
    warnings << warning.loc.str() << ": warning: " << warning.message << "\n";
  for (const Note &failure : outcome->failures)
    warnings << failure.loc.str()
             << ": warning: not predicted: " << failure.message << "\n";
  printSummary(out, *outcome);
  if (outcome->rows > 0 && outcome->failures.size() == outcome->rows)
    return makeError({request.table},
                     "no row can be predicted; mend what the warnings name");
  return Error::success();
}

} // namespace perf::validate
