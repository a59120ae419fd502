#include "explore/chips/Design.h"

#include "cost-models/sparse/Encoding.h"
#include "mapper/fusion/Resolve.h"
#include "passes/reports/Estimate.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::explore {

/// By the names of their flags.
static constexpr std::pair<StringRef, std::string Settings::*> settingKeys[] = {
    {"arch", &Settings::arch},           {"profile", &Settings::profile},
    {"objective", &Settings::objective}, {"mapspace", &Settings::mapspace},
    {"dataflow", &Settings::dataflow},   {"fusion", &Settings::fusion},
    {"work-limit", &Settings::workLimit}};
static constexpr StringRef workloadKeys[] = {"precision", "phase", "dim",
                                             "density"};

Setup Design::setupFor(size_t workload) const {
  Setup own = setup;
  if (!own.processor)
    for (const auto &[slot, format] : workloads[workload].lowered->formats)
      sparse::addEncoding(own.arch, slot, format);
  return own;
}

Watts Design::idlePower() const {
  return setup.processor ? setup.processor->idlePower() : setup.arch.leakage;
}

std::vector<std::string> argumentsOf(const SweptWorkload &workload) {
  std::vector<std::string> words = {workload.file};
  const auto add = [&](StringRef flag, llvm::ArrayRef<std::string> values) {
    for (const std::string &value : values)
      if (!value.empty())
        words.push_back(("--" + flag + "=" + value).str());
  };
  add("phase", workload.phase);
  add("entry", workload.entry);
  add("dim", workload.dims);
  add("precision", workload.precision);
  add("kind", workload.kinds);
  add("density", workload.densities);
  return words;
}

std::vector<std::string> flagsOf(const Settings &settings) {
  std::vector<std::string> words;
  for (const auto &[flag, member] : llvm::drop_begin(settingKeys))
    if (!(settings.*member).empty())
      words.push_back(("--" + flag + "=" + settings.*member).str());
  for (const std::string &entry : settings.run)
    words.push_back("--run=" + entry);
  return words;
}

/// Gives `name` its value among `entries`, which are "NAME=VALUE".
static void bind(std::vector<std::string> &entries, StringRef name,
                 StringRef value) {
  llvm::erase_if(entries, [&](StringRef entry) {
    return entry.rsplit('=').first.trim() == name;
  });
  entries.push_back((name + "=" + value).str());
}

static bool isWorkloadKey(StringRef key) {
  return llvm::any_of(workloadKeys, [&](StringRef known) {
    return sameKey(key.split('.').first, known);
  });
}

static Error setPrecision(const YamlNode &value, SweptWorkload &workload) {
  workload.precision.clear();
  if (value.kind == YamlNode::Scalar)
    workload.precision.push_back(value.text);
  else if (value.children.empty())
    return value.mismatch("a type such as 'i8'");
  for (const YamlNode &item : value.children) {
    Expected<StringRef> text = item.asString();
    if (!text)
      return text.takeError();
    workload.precision.push_back(
        value.kind == YamlNode::Map ? item.key + "=" + item.text : item.text);
  }
  return Error::success();
}

static Error setOfWorkload(StringRef key, const Axis &axis,
                           const YamlNode &value, SweptWorkload &workload) {
  if (sameKey(key, "precision"))
    return setPrecision(value, workload);
  Expected<StringRef> text = value.asString();
  if (!text)
    return text.takeError();
  const auto [head, name] = key.split('.');
  if (sameKey(key, "phase"))
    workload.phase = text->str();
  else if (sameKey(head, "dim") && !name.empty())
    bind(workload.dims, name, *text);
  else if (sameKey(head, "density") && !name.empty())
    bind(workload.densities, name,
         text->ends_with(".npy") || text->ends_with(".mtx") ? pathOf(value)
                                                            : value.text);
  else
    return makeError(axis.loc, "a workload cannot vary in '" + key + "'; " +
                                   suggest(key, {"precision", "phase",
                                                 "dim.NAME", "density.NAME"}));
  return Error::success();
}

/// `key` starts with the name of one of `workloads`, which may hold dots.
static Error setOfNamed(StringRef key, const Axis &axis, const YamlNode &value,
                        std::vector<SweptWorkload> &workloads) {
  SweptWorkload *named = nullptr;
  std::vector<StringRef> names;
  for (SweptWorkload &workload : workloads) {
    names.emplace_back(workload.name);
    if (key.starts_with(workload.name + ".") &&
        (!named || named->name.size() < workload.name.size()))
      named = &workload;
  }
  if (named)
    return setOfWorkload(key.drop_front(named->name.size() + 1), axis, value,
                         *named);
  const StringRef typed = key.split('.').first;
  return makeError(axis.loc, "no workload is named '" + typed + "'; " +
                                 suggest(typed, names));
}

static Error setValue(const Axis &axis, const YamlNode &value,
                      Settings &settings,
                      std::vector<SweptWorkload> &workloads) {
  const auto [head, rest] = StringRef(axis.key).split('.');
  if (sameKey(head, "workloads"))
    return setOfNamed(rest, axis, value, workloads);
  if (isWorkloadKey(axis.key)) {
    for (SweptWorkload &workload : workloads)
      if (Error error = setOfWorkload(axis.key, axis, value, workload))
        return error;
    return Error::success();
  }
  for (const auto &[flag, member] : settingKeys) {
    if (!sameKey(axis.key, flag))
      continue;
    settings.*member =
        flag == "arch" || flag == "profile" ? pathOf(value) : value.text;
    return value.asString().takeError();
  }
  if (sameKey(head, "run") && !rest.empty()) {
    bind(settings.run, rest, value.text);
    return value.asString().takeError();
  }
  YamlNode given = value;
  if (value.kind == YamlNode::Scalar &&
      llvm::is_contained({".yaml", ".yml", ".csv"},
                         llvm::sys::path::extension(value.text).lower()))
    given.text = pathOf(value);
  settings.overrides.push_back(axis.key + "=" + valueText(given));
  return Error::success();
}

static bool isArch(const Axis &axis) { return sameKey(axis.key, "arch"); }

/// In a list of specs of several kinds, each takes the settings of its own.
static void dropForeignSettings(Settings &settings) {
  if (isProcessorSpec(settings.arch)) {
    settings.objective = settings.mapspace = settings.dataflow =
        settings.workLimit = "";
    return;
  }
  settings.profile.clear();
  settings.run.clear();
}

/// Whether the graph holds mappings, or comes from a format whose reader looks
/// at the hardware.
static bool dependsOnChip(StringRef file, const Graph &graph) {
  return llvm::is_contained({".csv", ".m", ".yaml", ".yml"},
                            llvm::sys::path::extension(file).lower()) ||
         llvm::any_of(graph.ops, [](const GraphOp &op) {
           return op.plan || op.fusion != Fusion();
         });
}

Expected<std::shared_ptr<const Lowered>>
Designs::load(const SweptWorkload &workload, const Setup &setup) const {
  const std::string key =
      llvm::join(argumentsOf(workload), "\n") + (setup.processor ? "\n" : "");
  const std::scoped_lock lock(mutex);
  if (const auto known = loaded.find(key); known != loaded.end())
    return known->second;

  ImportOptions options{.arch = setup.processor ? nullptr : &setup.arch,
                        .phase = workload.phase,
                        .entry = workload.entry,
                        .kinds = workload.kinds};
  if (Error error = Dims::parse(workload.dims).moveInto(options.dims))
    return error;
  Expected<Lowered> lowered =
      loadLowered(workload.file, std::move(options), workload.precision,
                  workload.densities);
  if (!lowered)
    return lowered.takeError();
  Graph &graph = lowered->graph;
  const bool isShared = setup.processor || !dependsOnChip(workload.file, graph);
  if (!setup.processor) {
    if (setup.settings.fusion == "none")
      fusion::unfuse(graph);
    if (Error error = fusion::resolveFusion(graph, setup.arch))
      return error;
  }
  for (GraphOp &op : graph.ops)
    if (op.plan)
      op.plan = {op.plan->mapping, op.plan->weightOperand};
  auto result = std::make_shared<const Lowered>(std::move(*lowered));
  if (isShared)
    loaded[key] = result;
  return result;
}

/// Moves an error that is at a setting's flag, or nowhere, to `loc`. One that
/// does not yet point into the sweep gets `note` there.
static Error locate(Error error, const SourceLoc &loc,
                    const llvm::Twine &note) {
  return llvm::handleErrors(std::move(error), [&](LocatedError &cause) {
    StringRef file = cause.loc.file;
    if (cause.loc.line == 0 && !file.starts_with("--set ") &&
        !llvm::sys::fs::exists(file)) {
      file.consume_front("--");
      if (!StringRef(cause.message).contains(file))
        cause.message = file.str() + ": " + cause.message;
      cause.loc = loc;
    } else if (file != loc.file &&
               llvm::none_of(cause.notes, [&](const Note &each) {
                 return each.loc.file == loc.file;
               })) {
      cause.notes.push_back({loc, note.str()});
    }
    return makeError(cause.loc, cause.message, cause.notes);
  });
}

Expected<Design> Designs::read(const Values &values) const {
  Settings settings = sweep.settings;
  std::vector<SweptWorkload> workloads = sweep.workloads;
  for (const auto [axis, value] : llvm::zip_equal(sweep.axes, values))
    if (value)
      if (Error error = setValue(axis, *value, settings, workloads))
        return error;
  if (llvm::any_of(sweep.axes, isArch))
    dropForeignSettings(settings);
  Design design;
  if (Error error = loadSetup(std::move(settings)).moveInto(design.setup))
    return error;
  for (const SweptWorkload &workload : workloads) {
    auto lowered = load(workload, design.setup);
    if (!lowered)
      return locate(lowered.takeError(), workload.loc,
                    "the workload is named here");
    design.workloads.push_back({workload, std::move(*lowered)});
  }
  return design;
}

Expected<Design> Designs::at(const Point &point) const {
  Values values;
  for (const auto [axis, place] : llvm::zip_equal(sweep.axes, point))
    values.push_back(&axis.values[place]);
  return read(values);
}

/// Gives the error of the first setting in which `value` was tried.
Error Designs::checkValue(size_t axis, const YamlNode &value) const {
  const size_t count = sweep.axes.size();
  Values alone(count), firsts(count), lasts(count);
  for (const auto [index, each] : llvm::enumerate(sweep.axes)) {
    firsts[index] = &each.values.front();
    lasts[index] = &each.values.back();
  }
  std::vector<Values> trials = {alone, firsts, lasts};
  if (const size_t arch =
          llvm::find_if(sweep.axes, isArch) - sweep.axes.begin();
      arch != count) {
    trials.erase(trials.begin());
    for (const YamlNode &spec : llvm::reverse(sweep.axes[arch].values)) {
      alone[arch] = &spec;
      trials.insert(trials.begin(), alone);
    }
  }
  Error first = Error::success();
  for (Values &trial : trials) {
    trial[axis] = &value;
    Error error = read(trial).takeError();
    if (!error) {
      llvm::consumeError(std::move(first));
      return Error::success();
    }
    if (first)
      llvm::consumeError(std::move(error));
    else
      first = std::move(error);
  }
  return first;
}

/// Moves to `value`, or to the key of `axis`, an error that is about it.
static Error blameAxis(Error error, const Axis &axis, const YamlNode &value) {
  return llvm::handleErrors(std::move(error), [&](LocatedError &cause) {
    const auto [head, rest] = StringRef(axis.key).split('.');
    if (StringRef(cause.loc.file).starts_with("--set " + axis.key + "=")) {
      const StringRef message = cause.message;
      const bool isKey =
          message.contains("unknown key") || message.contains("nothing named");
      cause.loc = isKey ? axis.loc : value.loc;
      auto keys = llvm::to_vector(llvm::make_first_range(settingKeys));
      llvm::append_range(keys, workloadKeys);
      if (const auto near = closestMatch(head, keys); near && isKey)
        cause.notes.push_back({{}, "'" + near->str() + "' may be varied too"});
    } else if (cause.loc.file == value.loc.file && cause.loc != value.loc &&
               cause.loc != axis.loc &&
               (isWorkloadKey(axis.key) || sameKey(head, "workloads"))) {
      cause.notes.push_back(
          {value.loc, "with " + axis.key + " set to " + valueText(value)});
    }
    return makeError(cause.loc, cause.message, cause.notes);
  });
}

/// The messages of `error`, with their places.
static std::string textOf(Error &error) {
  std::string text;
  error = llvm::handleErrors(std::move(error), [&](LocatedError &cause) {
    text += cause.loc.str() + cause.message;
    return makeError(cause.loc, cause.message, cause.notes);
  });
  return text;
}

Error Designs::check() const {
  // A longer list is a range, whose values are all of one kind.
  constexpr size_t mostChecked = 64;
  const SourceLoc archLoc =
      sweep.archLoc.file.empty() ? SourceLoc{sweep.file} : sweep.archLoc;
  Values base(sweep.axes.size());
  for (const auto [index, axis] : llvm::enumerate(sweep.axes))
    if (isArch(axis))
      base[index] = &axis.values.front();
  // The inputs may be wrong only for want of a key that is varied.
  Error fault = read(base).takeError();
  const std::string faultText = textOf(fault);
  const auto blameInputs = [&](const SourceLoc &loc) {
    return locate(std::move(fault), loc, "the spec is named here");
  };
  if (sweep.axes.empty())
    return blameInputs(archLoc);

  for (const auto [index, axis] : llvm::enumerate(sweep.axes)) {
    for (const YamlNode &value :
         llvm::ArrayRef(axis.values).take_front(mostChecked)) {
      Error error = checkValue(index, value);
      if (!error)
        continue;
      if (textOf(error) == faultText) {
        llvm::consumeError(std::move(error));
        const auto spec = llvm::find_if(base, [](auto *each) { return each; });
        return blameInputs(spec == base.end() ? archLoc : (*spec)->loc);
      }
      llvm::consumeError(std::move(fault));
      return locate(blameAxis(std::move(error), axis, value), value.loc,
                    "with " + axis.key + " set to " + valueText(value));
    }
  }
  llvm::consumeError(std::move(fault));
  return Error::success();
}

} // namespace perf::explore
