// Reads a sweep's file.

#include "arch-specs/Dataflow.h"
#include "cost-models/tile/Constants.h"
#include "explore/sweep/Require.h"
#include "explore/sweep/Values.h"
#include "support/YamlText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf::explore {

static constexpr size_t mostWorkloads = 64, mostGoals = 8;
static constexpr int64_t defaultEvaluations = 500, mostEvaluations = 1'000'000;

/// Those that only a sweep of chips has.
static constexpr StringRef chipKeys[] = {"arch",     "workloads", "objective",
                                         "mapspace", "dataflow",  "fusion",
                                         "profile",  "run",       "work_limit"};
static constexpr StringRef commonKeys[] = {
    "format",   "description", "scenario", "set",  "vary",       "require",
    "minimize", "maximize",    "search",   "seed", "evaluations"};

/// A key with nothing after it counts as left out.
static const YamlNode *given(const YamlNode &map, StringRef key) {
  const YamlNode *node = map.find(key);
  return node && node->kind != YamlNode::Null ? node : nullptr;
}

static Error readText(const YamlNode *node, std::string &text) {
  if (node && node->kind != YamlNode::Scalar)
    return node->mismatch("text");
  if (node)
    text = node->text;
  return Error::success();
}

static Error readPath(const YamlNode &node, std::string &path) {
  if (node.kind != YamlNode::Scalar || node.text.empty())
    return node.mismatch("a name or a file");
  path = pathOf(node);
  return Error::success();
}

/// Reads the values of a repeatable flag: one, a list, or a map that stands for
/// "KEY=VALUE".
static Error readFlags(const YamlNode *node, std::vector<std::string> &flags) {
  if (!node)
    return Error::success();
  if (node->kind == YamlNode::Scalar)
    flags.push_back(node->text);
  for (const YamlNode &item : node->children) {
    if (item.kind != YamlNode::Scalar)
      return item.mismatch("text or a number");
    flags.push_back(node->kind == YamlNode::Map ? item.key + "=" + item.text
                                                : item.text);
  }
  return Error::success();
}

/// The value of whichever of two names for one key is given.
static Expected<const YamlNode *> either(const YamlNode &map, StringRef first,
                                         StringRef second) {
  const YamlNode *a = given(map, first), *b = given(map, second);
  if (a && b)
    return makeError(b->keyLoc, "'" + second + "' is another name for '" +
                                    first + "'; give only one");
  return a ? a : b;
}

static Error readShare(const YamlNode &node, SweptWorkload &workload) {
  if (const YamlNode *weight = given(node, "weight")) {
    const std::optional<Amount> amount = readAmount(weight->text);
    if (!amount || amount->measure || amount->value <= 0)
      return weight->mismatch("a number above 0");
    workload.weight = amount->value;
  }
  if (const YamlNode *rate = given(node, "rate")) {
    workload.rate = readRate(rate->text);
    if (!workload.rate || *workload.rate <= 0)
      return rate->mismatch("a rate above 0, such as '30/s' or '30 frames/s',");
  }
  return Error::success();
}

static Error readWorkload(const YamlNode &node, Sweep &sweep,
                          SweptWorkload &workload) {
  workload.loc = node.loc;
  if (node.kind != YamlNode::Map)
    return readPath(node, workload.file);
  if (Error error = node.checkKeys({"file", "model", "name", "dim", "dims",
                                    "precision", "phase", "entry", "kind",
                                    "density", "weight", "rate", "require"},
                                   "a workload"))
    return error;
  const YamlNode *file = nullptr, *dims = nullptr;
  if (Error error = either(node, "file", "model").moveInto(file))
    return error;
  if (Error error = either(node, "dim", "dims").moveInto(dims))
    return error;
  if (!file)
    return node.error("a workload needs 'file': a file or a shipped name");
  if (Error error = readPath(*file, workload.file))
    return error;
  for (const auto &[key, text] :
       {std::pair("name", &workload.name), std::pair("phase", &workload.phase),
        std::pair("entry", &workload.entry)})
    if (Error error = readText(given(node, key), *text))
      return error;
  for (const auto &[value, flags] :
       {std::pair(dims, &workload.dims),
        std::pair(given(node, "precision"), &workload.precision),
        std::pair(given(node, "kind"), &workload.kinds),
        std::pair(given(node, "density"), &workload.densities)})
    if (Error error = readFlags(value, *flags))
      return error;
  for (std::string &density : workload.densities)
    if (const auto [tensor, value] = StringRef(density).rsplit('=');
        value.ends_with(".npy") || value.ends_with(".mtx"))
      density = tensor.str() + "=" +
                pathOf({YamlNode::Scalar, node.loc, value.str()});
  if (const YamlNode *require = given(node, "require"))
    if (Error error = readRequire(*require, sweep, workload.requirements))
      return error;
  return readShare(node, workload);
}

static Error nameWorkloads(std::vector<SweptWorkload> &workloads) {
  const auto uses = [&](const std::string &name) {
    return llvm::count_if(workloads, [&](const SweptWorkload &workload) {
      return workload.name == name;
    });
  };
  for (const SweptWorkload &workload : llvm::reverse(workloads))
    if (!workload.name.empty() && uses(workload.name) > 1)
      return makeError(workload.loc, "two workloads are named '" +
                                         workload.name + "'; rename one");
  for (SweptWorkload &workload : workloads) {
    if (!workload.name.empty())
      continue;
    StringRef stem =
        llvm::sys::path::filename(StringRef(workload.file).rtrim('/'));
    for (const StringRef extension : {".gz", ".mlir", ".onnx", ".json"})
      stem.consume_back_insensitive(extension);
    std::string name = stem.str();
    for (unsigned copy = 2; uses(name) > 0; ++copy)
      name = (stem + "-" + Twine(copy)).str();
    workload.name = name;
  }
  return Error::success();
}

/// Gives a flag's error the place of `node`.
static Error placeAt(const YamlNode &node, Error error) {
  return llvm::handleErrors(std::move(error), [&](const LocatedError &cause) {
    return makeError(node.loc, cause.message, cause.notes);
  });
}

static Error readMapping(const YamlNode &root, Settings &settings) {
  if (const YamlNode *objective = given(root, "objective"))
    if (Error error =
            objective->asChoice({"edp", "energy", "latency"}).takeError())
      return error;
  if (const YamlNode *fusion = given(root, "fusion")) {
    // Each kind of chip takes some of these.
    std::vector<StringRef> names = {"auto", "resident"};
    llvm::append_range(names, tile::fusionKindNames);
    if (Error error = fusion->asChoice(names).takeError())
      return error;
  }
  for (const auto &[key, text] : {std::pair("objective", &settings.objective),
                                  std::pair("dataflow", &settings.dataflow),
                                  std::pair("fusion", &settings.fusion),
                                  std::pair("work_limit", &settings.workLimit)})
    if (Error error = readText(given(root, key), *text))
      return error;
  std::vector<std::string> mapspace;
  if (Error error = readFlags(given(root, "mapspace"), mapspace))
    return error;
  settings.mapspace = llvm::join(mapspace, ",");
  if (const YamlNode *node = given(root, "mapspace"))
    if (Error error = Mapspace::parse(settings.mapspace).takeError())
      return placeAt(*node, std::move(error));
  if (const YamlNode *node = given(root, "dataflow"))
    if (Error error = parseDataflow(node->text, node->loc).takeError())
      return error;
  if (const YamlNode *node = given(root, "work_limit"))
    return node->asNumber(1, 1e18).takeError();
  return Error::success();
}

static Error readChips(const YamlNode &root, Sweep &sweep) {
  const YamlNode *arch = given(root, "arch"),
                 *workloads = given(root, "workloads");
  const auto varied = llvm::find_if(
      sweep.axes, [](const Axis &axis) { return sameKey(axis.key, "arch"); });
  if (!arch && varied != sweep.axes.end())
    arch = varied->values.data();
  if (!arch)
    return root.error("a sweep needs 'arch' and 'workloads', or 'scenario'");
  if (!workloads ||
      (workloads->kind != YamlNode::Scalar && workloads->children.empty()))
    return (workloads ? *workloads : root)
        .error("a sweep of chips needs 'workloads', such as [model.mlir]");
  Settings &settings = sweep.settings;
  sweep.archLoc = arch->loc;
  if (Error error = readPath(*arch, settings.arch))
    return error;
  if (const YamlNode *profile = given(root, "profile"))
    if (Error error = readPath(*profile, settings.profile))
      return error;
  if (Error error = readMapping(root, settings))
    return error;
  if (Error error = readFlags(given(root, "run"), settings.run))
    return error;

  const ArrayRef<YamlNode> items = workloads->kind == YamlNode::List
                                       ? ArrayRef(workloads->children)
                                       : ArrayRef(*workloads);
  if (items.size() > mostWorkloads)
    return workloads->error("there are more than " + Twine(mostWorkloads) +
                            " workloads, which is the limit");
  for (const YamlNode &item : items) {
    SweptWorkload workload;
    if (Error error = readWorkload(item, sweep, workload))
      return error;
    sweep.workloads.push_back(std::move(workload));
  }
  return nameWorkloads(sweep.workloads);
}

static Error readDeployment(const YamlNode &root, Sweep &sweep) {
  for (const StringRef key : chipKeys)
    if (const YamlNode *node = given(root, key))
      return makeError(node->keyLoc,
                       "'" + key +
                           "' is for a sweep of chips, but this one has a "
                           "'scenario'; change a scenario's keys under 'set'");
  YamlNode &scenario = sweep.scenario.emplace(*root.find("scenario"));
  if (scenario.kind == YamlNode::Map)
    return Error::success();
  return readPath(scenario, scenario.text);
}

static Error checkKey(StringRef key, const SourceLoc &loc) {
  if (key.empty() || key.contains('=') || key.contains("..") ||
      key.starts_with(".") || key.ends_with("."))
    return makeError(loc, "expected a key as --set takes it, such as "
                          "'buffer.size', found '" +
                              key + "'");
  return Error::success();
}

static Error readOverrides(const YamlNode &set, Sweep &sweep) {
  if (set.kind != YamlNode::Map)
    return set.mismatch("'key: value' pairs");
  for (YamlNode value : set.children) {
    const std::string key = dottedKey(value.key);
    if (Error error = checkKey(key, value.keyLoc))
      return error;
    if (value.kind == YamlNode::Scalar && !readAmount(value.text) &&
        llvm::sys::path::has_extension(value.text))
      value.text = pathOf(value);
    sweep.settings.overrides.push_back(key + "=" + valueText(value));
  }
  return Error::success();
}

static Error readAxes(const YamlNode &vary, bool ofScenario, Sweep &sweep) {
  if (vary.kind != YamlNode::Map)
    return vary.mismatch("'key: values' pairs");
  if (vary.children.size() > mostAxes)
    return vary.error("more than " + Twine(mostAxes) +
                      " keys are varied, which is the limit");
  for (const YamlNode &entry : vary.children) {
    if (Error error = checkKey(dottedKey(entry.key), entry.keyLoc))
      return error;
    Expected<Axis> axis = readAxis(entry);
    if (!axis)
      return axis.takeError();
    if (!ofScenario && standsForAll(*axis))
      return entry.error("only a scenario's keys take 'all'; list the values");
    for (const Axis &other : sweep.axes)
      if (sameKey(other.key, axis->key) ||
          StringRef(other.key).starts_with(axis->key + "."))
        return makeError(entry.keyLoc,
                         "'" + entry.key + "' would replace the values of '" +
                             other.key + "'; vary only one of them",
                         {{other.loc, "it is varied here"}});
    for (const StringRef assignment : sweep.settings.overrides)
      if (sameKey(assignment.split('=').first, axis->key))
        return makeError(entry.keyLoc,
                         "'" + entry.key +
                             "' is in both 'set' and 'vary'; remove one");
    sweep.axes.push_back(std::move(*axis));
  }
  return Error::success();
}

static Error readGoals(const YamlNode &list, bool maximize, Sweep &sweep) {
  Expected<ArrayRef<YamlNode>> items = list.asList();
  if (!items)
    return items.takeError();
  for (const YamlNode &item : *items) {
    const std::optional<std::string> figure = readFigureName(item.text);
    if (!figure)
      return item.mismatch("the name of one figure, such as 'latency_s'");
    for (const Goal &goal : sweep.goals)
      if (goal.figure == *figure)
        return item.error("'" + *figure + "' is a goal already; give it once");
    if (sweep.goals.size() == mostGoals)
      return item.error("there are more than " + Twine(mostGoals) +
                        " goals, which is the limit");
    sweep.goals.push_back({*figure, item.loc, maximize});
  }
  return Error::success();
}

static Error readSearch(const YamlNode &root, Sweep &sweep) {
  if (const YamlNode *search = given(root, "search")) {
    Expected<unsigned> choice =
        search->asChoice({"exact", "exhaustive", "evolutionary"});
    if (!choice)
      return choice.takeError();
    sweep.strategy = Strategy(*choice);
  }
  const YamlNode *seed = given(root, "seed"),
                 *evaluations = given(root, "evaluations");
  if (sweep.strategy != Strategy::Evolutionary) {
    if (const YamlNode *node = seed ? seed : evaluations)
      return makeError(node->keyLoc,
                       "'" + node->key +
                           "' is for an evolutionary search; remove it, or add "
                           "'search: evolutionary'");
    return Error::success();
  }
  sweep.evaluations = defaultEvaluations;
  if (seed)
    if (Error error = seed->asInteger(0).moveInto(sweep.seed))
      return error;
  return evaluations ? evaluations->asInteger(1, mostEvaluations)
                           .moveInto(sweep.evaluations)
                     : Error::success();
}

static Error checkForm(const YamlNode &root) {
  if (!root.find("vary") && !root.find("scenario")) {
    const std::string name = llvm::sys::path::filename(root.loc.file).str();
    if (root.find("hierarchy") || root.find("extends"))
      return root.error("this is hardware, not a sweep; a sweep names it as "
                        "'arch: " +
                        name + "'");
    if (root.find("hardware") && root.find("workload"))
      return root.error("this is a scenario, not a sweep; a sweep names it as "
                        "'scenario: " +
                        name + "'");
  }
  if (given(root, "format"))
    if (Error error = checkFormat(root, sweepFormat, "a sweep"))
      return error;
  std::vector<StringRef> keys(std::begin(commonKeys), std::end(commonKeys));
  llvm::append_range(keys, chipKeys);
  return root.checkKeys(keys, "a sweep", [](StringRef key) -> std::string {
    if (llvm::is_contained({"train", "serve", "infer", "hardware"}, key))
      return "'scenario'";
    if (llvm::is_contained({"dim", "dims", "precision", "phase", "rate"}, key))
      return "a workload";
    return key.contains('.') ? "'set' or 'vary'" : "";
  });
}

Expected<Sweep> readSweep(const YamlNode &root, StringRef file) {
  if (root.kind == YamlNode::Null)
    return makeError({file.str()}, "the sweep is empty; it needs 'arch', "
                                   "'workloads' and 'vary', or 'scenario'");
  if (Error error = checkForm(root))
    return error;
  Sweep sweep;
  sweep.file = file.str();
  if (Error error = readText(given(root, "description"), sweep.description))
    return error;
  const bool ofScenario = given(root, "scenario");
  if (const YamlNode *set = given(root, "set"))
    if (Error error = readOverrides(*set, sweep))
      return error;
  if (const YamlNode *vary = given(root, "vary"))
    if (Error error = readAxes(*vary, ofScenario, sweep))
      return error;
  if (Error error =
          ofScenario ? readDeployment(root, sweep) : readChips(root, sweep))
    return error;
  if (!ofScenario && sweep.axes.empty())
    return root.error("a sweep of chips needs 'vary', such as "
                      "{buffer.size: [128 KiB, 512 KiB]}");
  if (const YamlNode *require = given(root, "require"))
    if (Error error = readRequire(*require, sweep, sweep.requirements))
      return error;
  for (const bool maximize : {false, true})
    if (const YamlNode *goals = given(root, maximize ? "maximize" : "minimize"))
      if (Error error = readGoals(*goals, maximize, sweep))
        return error;
  if (sweep.goals.empty() && !ofScenario)
    sweep.goals = {{"latency_s", {sweep.file}}, {"energy_j", {sweep.file}}};
  if (Error error = readSearch(root, sweep))
    return error;
  return sweep;
}

} // namespace perf::explore
