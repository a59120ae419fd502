#include "tools/perf-validate/GpuKernelRow.h"
#include "tools/perf-validate/Stamp.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

static constexpr StringRef required[] = {"device", "dtype"};
/// In the order of `Conv::Pass`. Only convolutions have the last two.
static constexpr StringRef times[] = {"latency_us", "bwd_data_us",
                                      "bwd_filter_us"};
static constexpr double microsecond = 1e-6;

static tile::Launch inPass(tile::Launch launch, size_t pass) {
  if (auto *conv = std::get_if<tile::Conv>(&launch))
    conv->pass = tile::Conv::Pass(pass);
  return launch;
}

namespace {
struct Target {
  Gpu gpu;
  tile::Profile profile;
  tile::Stack stack;
};

/// Loads each row's device and profile once.
class Targets {
public:
  Expected<const Target &> of(const CsvInputs &row) {
    const std::pair key(row.text("device").str(),
                        chosen ? "" : row.text("stack").lower());
    if (const auto found = known.find(key); found != known.end())
      return found->second;
    Expected<Gpu> gpu = readGpu(row);
    if (!gpu)
      return gpu.takeError();
    std::optional<tile::Profile> profile = chosen;
    if (!profile && !key.second.empty())
      profile = llvm::expectedToOptional(tile::loadProfile(key.second));
    if (!profile) {
      profile = llvm::cantFail(tile::loadProfile(tile::defaultProfile(*gpu)));
      if (!key.second.empty())
        profile->inheritance = "No profile is for " + key.second + "; " +
                               profile->name + " stands in.";
    }
    const tile::Stack stack = tile::stackFor(*profile, *gpu);
    if (stack.rows == 0 || !profile->inheritance.empty())
      llvm::append_range(notes,
                         llvm::ArrayRef(stack.assumptions)
                             .take_front(profile->inheritance.empty() ? 1 : 2));
    return known[key] = {std::move(*gpu), std::move(*profile), stack};
  }

  /// Takes the place of each row's `stack`.
  std::optional<tile::Profile> chosen;
  std::vector<std::string> notes;

private:
  std::map<std::pair<std::string, std::string>, Target> known;
};

struct Measured {
  SourceLoc first;
  std::vector<tile::Sample> samples;
};
using Measurements = llvm::MapVector<const Target *, Measured>;
} // namespace

static std::vector<StringRef> inputColumns() {
  std::vector<StringRef> columns = launchColumns();
  columns.emplace_back("stack");
  return columns;
}

static Error collect(const CsvInputs &row, Targets &targets,
                     Measurements &measurements) {
  Expected<const Target &> target = targets.of(row);
  if (!target)
    return target.takeError();
  Expected<tile::Launch> launch = readLaunch(row);
  if (!launch)
    return launch.takeError();
  Measured &measured =
      measurements.try_emplace(&*target, Measured{row.loc()}).first->second;
  for (const auto [pass, name] : llvm::enumerate(times)) {
    if (!row.has(name))
      continue;
    Expected<double> time = row.number(name, 1e-3);
    if (!time)
      return time.takeError();
    measured.samples.push_back(
        {inPass(*launch, pass), Seconds(*time * microsecond)});
  }
  return Error::success();
}

static bool explains(const tile::Fit &fit, const Target &target,
                     llvm::ArrayRef<tile::Sample> samples) {
  const tile::Constants constants =
      tile::stackFor({.stated = target.stack.constants, .devices = {fit}},
                     target.gpu)
          .constants;
  return 2 * llvm::count_if(samples,
                            [&](const tile::Sample &sample) {
                              const double ratio =
                                  latencyOf(sample.launch, target.gpu,
                                            constants) /
                                  sample.latency;
                              return std::max(ratio, 1 / ratio) < worstFactor;
                            }) >=
         std::ssize(samples);
}

void signProfile(tile::Profile &profile, const Request &request) {
  stamp(profile, request);
  profile.inheritance.clear();
}

static Expected<tile::Profile> fitProfile(const Request &request,
                                          Targets targets) {
  Measurements measurements;
  std::vector<StringRef> columns = inputColumns();
  llvm::append_range(columns, times);
  Expected<Outcome> read = runCsvTable(
      request.table, {required,
                      columns,
                      {},
                      [&](const CsvInputs &row) -> Expected<CsvPrediction> {
                        if (Error error = collect(row, targets, measurements))
                          return error;
                        return CsvPrediction();
                      }});
  if (!read)
    return read.takeError();
  if (!read->failures.empty())
    return makeError(read->failures.front().loc,
                     read->failures.front().message);

  tile::Profile profile = measurements.front().first->profile;
  llvm::StringMap<bool> fitted;
  for (const auto &[target, measured] : measurements) {
    const std::string &device = target->gpu.name;
    if (target->profile.name != profile.name ||
        std::exchange(fitted[device], true))
      return makeError(
          measured.first,
          "this row has another stack than those above it, and a "
          "profile is for one; split the table, or give --profile");
    if (measured.samples.size() < tile::minRows)
      return makeError(
          measured.first,
          llvm::formatv("{0} has {1} measured rows, which is too "
                        "few to fit; give latency_us in at least {2}",
                        device, measured.samples.size(), tile::minRows));
    tile::Fit fit =
        tile::calibrate(measured.samples, target->gpu, target->stack);
    if (!explains(fit, *target, measured.samples))
      return makeError(measured.first,
                       "no constants that " + device +
                           " could have give these times; check the device, "
                           "and that times are in microseconds");
    const auto old = llvm::find_if(profile.devices, [&](const tile::Fit &each) {
      return each.device == device;
    });
    if (old == profile.devices.end()) {
      profile.devices.push_back(std::move(fit));
      continue;
    }
    // What these rows do not bear on stays as it was.
    fit.values.merge(old->values);
    for (const auto [fresh, kept] :
         llvm::zip_equal(fit.residuals, old->residuals))
      if (!fresh)
        fresh = kept;
    fit.rows += old->rows;
    *old = std::move(fit);
  }
  signProfile(profile, request);
  return profile;
}

static Expected<CsvPrediction> predict(const CsvInputs &row, size_t passes,
                                       Targets &targets) {
  Expected<const Target &> target = targets.of(row);
  if (!target)
    return target.takeError();
  Expected<tile::Launch> launch = readLaunch(row);
  if (!launch)
    return launch.takeError();
  const std::string kind = kindOf(*launch).str();
  CsvPrediction prediction{std::vector<CsvValue>(passes),
                           {kind, kind + " on " + target->gpu.name}};
  for (size_t pass = 0; pass < (kind == "conv" ? passes : 1); ++pass)
    prediction.values[pass] =
        latencyOf(inPass(*launch, pass), target->gpu, target->stack.constants)
            .value /
        microsecond;
  return prediction;
}

Expected<Outcome> validateGpuKernels(const Request &request) {
  Targets targets;
  if (!request.profile.empty())
    if (Error error =
            tile::loadProfile(request.profile).moveInto(targets.chosen))
      return error;
  if (!request.calibrate.empty())
    if (Error error = fitProfile(request, targets).moveInto(targets.chosen))
      return error;

  Expected<CsvTable> table = CsvTable::read(request.table, required);
  if (!table)
    return table.takeError();
  const size_t passes = table->find(times[1]) || table->find(times[2]) ? 3 : 1;
  Expected<Outcome> outcome = runCsvTable(
      request.table,
      {required, inputColumns(), llvm::ArrayRef(times).take_front(passes),
       [&](const CsvInputs &row) { return predict(row, passes, targets); }});
  if (!outcome)
    return outcome;
  outcome->details = std::move(targets.notes);
  if (!request.calibrate.empty()) {
    outcome->profile = writeProfile(*targets.chosen);
    outcome->details.emplace_back(
        "These errors are on the rows that were fitted.");
  }
  return outcome;
}

} // namespace perf::validate
