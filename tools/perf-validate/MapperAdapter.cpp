#include "formats/timeloop/Case.h"
#include "mapper/Search.h"
#include "tools/perf-validate/JsonTable.h"
#include "tools/perf-validate/Names.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <ctime>
#include <tbb/global_control.h>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::validate {

/// Both are in the order of `Objective`.
static constexpr StringRef objectiveNames[] = {"edp", "energy", "latency"};
static constexpr StringRef objectiveCells[] = {"edp", "energy_pj", "cycles"};

static Expected<unsigned> readObjective(const JsonLine &row) {
  const YamlNode root = row.tree({"objective"});
  Expected<const YamlNode &> name = root.require("objective", "a row");
  if (!name)
    return name.takeError();
  return name->asChoice(objectiveNames);
}

static Expected<json::Value> predict(const JsonLine &row) {
  Expected<TimeloopCase> subject = readTimeloopCase(row);
  if (!subject)
    return subject.takeError();
  Expected<unsigned> objective = readObjective(row);
  if (!objective)
    return objective.takeError();
  SearchOptions options;
  options.objective = Objective(*objective);
  options.mapspace = Mapspace{};

  const std::clock_t start = std::clock();
  Expected<SearchResult> found =
      findBestMapping(subject->problem, subject->arch, options);
  const Seconds spent(double(std::clock() - start) / CLOCKS_PER_SEC);
  if (!found)
    return found.takeError();
  Expected<json::Value> mapping =
      writeTimeloopMapping(found->mapping, *subject);
  if (!mapping)
    return mapping.takeError();
  const double energy = tablePicojoules(found->cost.energy);
  return json::Object{{"energy_pj", energy},
                      {"cycles", found->cost.cycles},
                      {"edp", energy * double(found->cost.cycles)},
                      {"status", found->optimal ? "optimal" : "bounded"},
                      {"gap", found->gap},
                      {"cpu_s", spent.value},
                      {"mapping", std::move(*mapping)}};
}

/// The rows of best-known.jsonl beside `table`, by `id`, if it is there.
static Expected<llvm::StringMap<YamlNode>> readBestKnown(StringRef table) {
  const std::string path = pathBeside(table, "best-known.jsonl");
  llvm::StringMap<YamlNode> byId;
  if (!llvm::sys::fs::exists(path))
    return byId;
  Expected<std::vector<JsonLine>> rows = readJsonLines(path);
  if (!rows)
    return rows.takeError();
  for (const JsonLine &row : *rows) {
    const YamlNode root = row.tree({"id", "edp", "min_energy"});
    if (const YamlNode *id = root.find("id"))
      byId[id->text] = root;
  }
  return byId;
}

/// The best known value of `objective`: that in `proved`, or else the row's.
static Expected<std::optional<double>> bestKnownValue(const YamlNode &row,
                                                      const YamlNode &proved,
                                                      unsigned objective) {
  if (Objective(objective) != Objective::Latency) {
    Expected<std::optional<double>> value =
        Objective(objective) == Objective::Edp
            ? measurement(proved, {"edp"})
            : measurement(proved, {"min_energy", "energy_pj"});
    if (!value || *value)
      return value;
  }
  return measurement(row, {"best_known", objectiveCells[objective]});
}

static Error compare(const JsonLine &row, const json::Object &found,
                     const llvm::StringMap<YamlNode> &bestKnown,
                     Outcome &outcome) {
  const YamlNode root = row.tree({"id", "best", "best_known"});
  const std::string id = root.find("id") ? root.find("id")->text : "";
  outcome.details.push_back(
      llvm::formatv("{0}: {1} in {2} CPU time, {3}, {4} cycles",
                    id.empty() ? row.loc.str() : id, *found.getString("status"),
                    formatQuantity(Seconds(*found.getNumber("cpu_s"))),
                    formatQuantity(picojoules(*found.getNumber("energy_pj"))),
                    *found.getInteger("cycles")));

  const unsigned objective = llvm::cantFail(readObjective(row));
  const StringRef cell = objectiveCells[objective];
  const auto add = [&](StringRef against,
                       Expected<std::optional<double>> value) -> Error {
    if (!value)
      return value.takeError();
    if (*value > 0)
      outcome.comparisons.push_back({(cell + " against " + against).str(),
                                     architectureGroup(row),
                                     *found.getNumber(cell), **value});
    return Error::success();
  };
  if (Error error = add("the best known",
                        bestKnownValue(root, bestKnown.lookup(id), objective)))
    return error;
  const YamlNode *best = root.find("best");
  if (!best || best->children.empty())
    return Error::success();
  return add("Timeloop's longest search",
             measurement(best->children.back(), {cell}));
}

Expected<Outcome> validateMapper(StringRef path) {
  Expected<llvm::StringMap<YamlNode>> bestKnown = readBestKnown(path);
  if (!bestKnown)
    return bestKnown.takeError();
  const tbb::global_control oneThread(
      tbb::global_control::max_allowed_parallelism, 1);
  return runJsonTable(path, {{"architecture", "problem", "objective"},
                             "found",
                             predict,
                             [&](const JsonLine &row, const json::Object &found,
                                 Outcome &outcome) {
                               return compare(row, found, *bestKnown, outcome);
                             }});
}

} // namespace perf::validate
