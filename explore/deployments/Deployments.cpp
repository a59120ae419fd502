// The evaluator of a sweep whose points are scenarios.

#include "explore/Evaluator.h"
#include "explore/deployments/Family.h"
#include "explore/deployments/Sources.h"
#include "passes/reports/Text.h"
#include "passes/system/Deployment.h"
#include "passes/system/Study.h"

#include "workloads/scenario/ServeBlock.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::explore {

using scenario::Scenario;
using scenario::Values;
using systems::Trial;

std::string keyPath(const Axis &axis) {
  std::string path =
      StringRef(llvm::join(scenario::pathOf(axis.key), ".")).lower();
  llvm::replace(path, '-', '_');
  llvm::replace(path, ' ', '_');
  return path;
}

static YamlNode anchored(const Axis &axis, YamlNode value) {
  anchorPaths(value, keyPath(axis));
  return value;
}

Error setValue(Scenario &scenario, const Axis &axis, const YamlNode &value) {
  return scenario.set(axis.key, anchored(axis, value));
}

Expected<Trial> tryScenario(const Scenario &scenario, systems::Shelf &shelf) {
  const StringRef block = scenario.block();
  return block == "train"   ? systems::tryTraining(scenario, shelf)
         : block == "serve" ? systems::tryServing(scenario, shelf)
                            : systems::tryInference(scenario, shelf);
}

/// With the sweep's overrides. Its description and its variants are not those
/// of any point.
static Expected<Scenario> loadBase(const Sweep &sweep) {
  YamlNode holder{YamlNode::Map};
  holder.set("scenario", *sweep.scenario);
  const Values named(&holder);
  Expected<Scenario> scenario =
      sweep.scenario->kind == YamlNode::Map
          ? Scenario::read(*sweep.scenario, sweep.file)
          : Scenario::load(sweep.scenario->text);
  if (!scenario)
    return named.blame("scenario", scenario.takeError());
  for (const std::string &each : sweep.settings.overrides)
    if (Error error = scenario->set(each, SourceLoc{"--set " + each}))
      return error;
  YamlNode root = *scenario->values().node();
  for (const StringRef key : {"format", "description", "variants"})
    root.erase(key);
  anchorPaths(root);
  return Scenario::read(std::move(root), scenario->name);
}

/// A report leaves out an axis that has no communication, but a requirement on
/// it holds of every layout.
static void addSilentAxes(json::Array &axes) {
  for (const StringRef name : axisNames)
    if (llvm::none_of(axes, [&](const json::Value &each) {
          return each.getAsObject()->getString("name") == name;
        }))
      axes.push_back(
          json::Object{{"name", name}, {"time_s", 0}, {"exposed_s", 0}});
}

namespace {
class Deployments : public Evaluator {
public:
  Deployments(const Sweep &sweep, Scenario base)
      : sweep(sweep), base(std::move(base)) {}

  /// `own` is the sweep, which it completes.
  Error prepare(Sweep &own) {
    for (const Axis &axis : sweep.axes)
      if (Error error = checkKey(axis))
        return error;
    if (Error error = expandAll(own, base, shelf, notes))
      return error;
    if (Error error = bindConditions(own))
      return error;
    for (const Axis &axis : sweep.axes) {
      Knob &knob = knobs.emplace_back(Knob{scenario::pathOf(axis.key)});
      for (const YamlNode &value : axis.values)
        knob.values.push_back(anchored(axis, value));
    }
    if (Error error = checkValues())
      return error;
    if (Error error = addAims(own))
      return error;
    findShortcuts();
    digestInputs();
    return Error::success();
  }

  std::string identity(const Point &point) const override {
    std::string text = shared;
    for (const auto [knob, place] : llvm::zip_equal(knobs, point))
      text += knob.identities[place];
    return text;
  }

  Result preview(const Point &point) const override {
    return look(
        point, [](const json::Object &) { return true; },
        sweep.strategy != Strategy::Exhaustive);
  }

  Result evaluate(const Point &point, const Screen &screen) const override {
    return look(point, screen, true);
  }

  Expected<std::string> design(const Point &point) const override {
    Expected<Scenario> scenario = scenarioAt(point);
    if (!scenario)
      return scenario.takeError();
    std::string text = llvm::formatv("format: {0}\n", scenario::scenarioFormat);
    for (const YamlNode &top : scenario->values().node()->children) {
      text +=
          top.key + ":" + (top.children.empty() ? " " + valueText(top) : "");
      for (const YamlNode &value : top.children)
        text += "\n  " + value.key + ": " + valueText(value);
      text += "\n";
    }
    return text;
  }

  Expected<json::Array> pages(const Point &point, bool doubles) const override {
    Expected<Scenario> scenario = scenarioAt(point);
    if (!scenario)
      return scenario.takeError();
    Expected<systems::Study> study = systems::runScenario(*scenario);
    if (!study)
      return study.takeError();
    json::Array all;
    all.push_back(systems::pageData(*study, doubles));
    return all;
  }

  std::vector<std::string> assumptions() const override { return notes; }

private:
  /// An axis, as the scenario takes it.
  struct Knob {
    llvm::SmallVector<StringRef> path;
    /// With absolute paths.
    std::vector<YamlNode> values;
    std::vector<std::string> identities;
  };

  Error checkKey(const Axis &axis) const {
    const std::string path = keyPath(axis);
    const StringRef top = StringRef(path).split('.').first;
    if (llvm::is_contained({"format", "description", "variants", "view"}, top))
      return makeError(axis.loc,
                       "'" + axis.key +
                           "' changes no figure of a point; leave it out");
    for (const StringRef block : {"train", "serve", "infer"})
      if (scenario::setsBlock(axis.key) && base.values().find(block) &&
          top != block)
        return makeError(axis.loc, "this scenario has '" + block + "', not '" +
                                       top + "'; vary the keys of that block");
    for (const Axis &earlier : sweep.axes) {
      if (&earlier == &axis)
        break;
      if (const std::string other = keyPath(earlier);
          other == path || other.starts_with(path + "."))
        return makeError(axis.loc, "'" + axis.key + "' would undo '" +
                                       earlier.key +
                                       "'; vary only one of them");
    }
    return Error::success();
  }

  Expected<Scenario> scenarioAt(const Point &point) const {
    Scenario scenario = base;
    for (const auto [axis, knob, place] :
         llvm::zip_equal(sweep.axes, knobs, point))
      if (isPlain)
        scenario.setChecked(knob.path[0], knob.path[1], knob.values[place]);
      else if (Error error = scenario.set(axis.key, knob.values[place]))
        return error;
    if (!isPlain)
      if (Error error = scenario.check())
        return error;
    return scenario;
  }

  Error load(const Point &point) const {
    Expected<Scenario> scenario = scenarioAt(point);
    if (!scenario)
      return scenario.takeError();
    return tryScenario(*scenario, shelf).takeError();
  }

  /// Whether `point` loads once one axis, other than `kept`, is changed.
  bool loadsNearby(const Point &point, size_t kept) const {
    constexpr size_t mostTried = 8;
    for (const auto [axis, knob] : llvm::enumerate(knobs)) {
      for (uint32_t place = 1;
           axis != kept && place < std::min(mostTried, knob.values.size());
           ++place) {
        Point other = point;
        other[axis] = place;
        if (!llvm::errorToBool(load(other)))
          return true;
      }
    }
    return false;
  }

  /// A value is bad if nothing near the first point loads with it.
  Error checkValues() const {
    for (const auto [axis, knob] : llvm::enumerate(knobs)) {
      for (const auto [place, value] : llvm::enumerate(knob.values)) {
        Point point(knobs.size());
        point[axis] = place;
        Error error = load(point);
        if (error && !loadsNearby(point, axis))
          return blame(std::move(error), point, axis);
        llvm::consumeError(std::move(error));
      }
    }
    return Error::success();
  }

  /// Ties an error in another file to the sweep. What is wrong at the first
  /// point may have any of its values for a cause.
  Error blame(Error error, const Point &point, size_t axis) const {
    const std::vector<std::string> values = assignmentsOf(sweep, point);
    const Note note =
        point[axis] > 0
            ? Note{sweep.axes[axis].values[point[axis]].loc,
                   "with " + values[axis]}
            : Note{sweep.axes[axis].loc, "with " + llvm::join(values, ", ")};
    return llvm::handleErrors(std::move(error),
                              [&](std::unique_ptr<LocatedError> cause) {
                                if (cause->loc.file.empty())
                                  cause->loc = note.loc;
                                else if (cause->loc.file != sweep.file)
                                  cause->notes.push_back(note);
                                return Error(std::move(cause));
                              });
  }

  /// Whether an axis has one of `paths`, or a key within one.
  bool varies(llvm::ArrayRef<StringRef> paths) const {
    return llvm::any_of(sweep.axes, [&](const Axis &axis) {
      return llvm::any_of(paths, [&](StringRef path) {
        return (keyPath(axis) + ".").starts_with((path + ".").str());
      });
    });
  }

  /// The goal if there is none, and the scenario's own target.
  Error addAims(Sweep &own) {
    Expected<Scenario> first = scenarioAt(Point(knobs.size()));
    if (!first)
      return first.takeError();
    const Values block = first->values().group(first->block());
    Goal goal{"latency_s", sweep.scenario->loc};
    if (first->block() == "train") {
      const bool drifts =
          !block.find("global_batch") &&
          varies({"hardware.devices", "hardware.arch", "train.dp", "train.tp",
                  "train.pp", "train.cp", "train.ep", "train.micro_batch",
                  "train.micro_batches"});
      if (drifts)
        notes.emplace_back(
            "The scenario has no global_batch, so the points' steps do "
            "different work. Compare tokens_per_s, or set train.global_batch.");
      goal.maximize = drifts || varies({"train.global_batch", "workload.dim"});
      goal.figure = goal.maximize ? "tokens_per_s" : "step_s";
    } else if (first->block() == "serve") {
      goal.figure = block.find("price_per_device_hour")
                        ? "price_per_million_tokens"
                        : "devices";
      addTarget(own, block);
    }
    if (own.goals.empty() || own.goals.front().loc.line == 0)
      own.goals = {std::move(goal)};
    return Error::success();
  }

  void addTarget(Sweep &own, Values serve) {
    const Values target = serve.group("target");
    if (!target.find("ttft") && !target.find("tpot") && !target.find("e2e") &&
        !varies({"serve.target"}))
      return;
    const double share =
        target.number("share").value_or(scenario::LatencyTarget().share);
    const bool isFixed = !varies({"serve.target"});
    const std::string figure = isFixed ? "target_attainment" : "meets_target";
    const double limit = isFixed ? share : 1;
    own.requirements.push_back({figure + " >= " + exactText(limit),
                                sweep.scenario->loc, figure,
                                Requirement::AtLeast, limit});
    notes.emplace_back("A set-up must meet the scenario's latency target, on "
                       "the scenario's seed.");
  }

  /// Sets `isPlain` and `asked`.
  void findShortcuts() {
    isPlain = !llvm::errorToBool(base.check()) &&
              llvm::all_of(knobs, [&](const Knob &knob) {
                return knob.path.size() == 2 &&
                       llvm::all_of(knob.values, [](const YamlNode &value) {
                         return value.kind == YamlNode::Scalar;
                       });
              });
    const auto note = [&](StringRef figure) {
      for (const StringRef part : llvm::split(figure, '.'))
        asked.insert(part.str());
    };
    for (const Goal &goal : sweep.goals)
      note(goal.figure);
    for (const Requirement &requirement : sweep.requirements)
      note(requirement.figure);
  }

  bool keeps(StringRef key) const {
    return !llvm::is_contained(bulkyKeys, key) || asked.contains(key.str());
  }

  void digestInputs() {
    Digests digests;
    shared = "scenario " + digests.of(*base.values().node());
    for (const StringRef key : bulkyKeys)
      if (keeps(key))
        shared += " with " + key.str();
    for (const auto [axis, knob] : llvm::zip_equal(sweep.axes, knobs))
      for (const YamlNode &value : knob.values)
        knob.identities.push_back("\n" + axis.key + "=" + digests.of(value));
  }

  static Result ended(Result::Status status, std::string reason) {
    return {status, {}, std::move(reason)};
  }

  /// Unless `bounds`, the screen sees only what the scenario states.
  Result look(const Point &point, const Screen &screen, bool bounds) const {
    Expected<Scenario> scenario = scenarioAt(point);
    if (!scenario)
      return ended(Result::Failed, systems::causeOf(scenario.takeError()));
    Expected<Trial> trial = tryScenario(*scenario, shelf);
    if (!trial)
      return ended(Result::Failed, systems::causeOf(trial.takeError()));
    if (!trial->misfit.empty())
      return ended(Result::Excluded, trial->misfit);

    const StringRef block = scenario->block();
    const auto withSize = [&](json::Object figures) {
      figures["devices"] = trial->devices;
      if (const std::optional<double> price =
              scenario->values().group(block).number("price_per_device_hour"))
        figures["price_per_hour"] = *price * double(trial->devices);
      return figures;
    };
    if (screen)
      if (json::Object known =
              withSize(bounds ? trial->bounds() : json::Object());
          screen(known))
        return {Result::Skipped, std::move(known)};

    Expected<json::Object> report = trial->report(keeps("interval"));
    if (!report)
      return ended(Result::Failed, systems::causeOf(report.takeError()));
    json::Object &own = *report->getObject(block);
    for (const StringRef key : bulkyKeys)
      if (!keeps(key))
        own.erase(key);
    if (json::Array *axes = own.getArray("by_axis"))
      addSilentAxes(*axes);
    json::Object figures = withSize({});
    if (trial->targetShare) {
      const bool meets =
          own.getNumber("target_attainment").value_or(0) >= *trial->targetShare;
      if (const int64_t needed = own.getInteger("requests_needed").value_or(0);
          meets && needed > 0)
        return ended(Result::Failed,
                     "the load is too short to show that it keeps up; set "
                     "serve.load.requests=" +
                         std::to_string(needed));
      if (meets && own.getBoolean("overloaded").value_or(false))
        return ended(Result::Failed,
                     "it is overloaded, and meets the target only because the "
                     "load ends; raise serve.load.requests");
      figures["meets_target"] = meets;
    }
    figures["total"] = std::move((*report)["total"]);
    figures[block] = std::move(own);
    return {Result::Evaluated, std::move(figures)};
  }

  /// Of a block's figures, those that a point has only if the sweep names them.
  static constexpr StringRef bulkyKeys[] = {"interval", "by_axis", "by_level",
                                            "stages",   "kv_use",  "models"};

  const Sweep &sweep;
  Scenario base;
  mutable systems::Shelf shelf;
  std::vector<Knob> knobs;
  /// Every axis sets a key of a group to a scalar, so no point needs a check.
  bool isPlain = false;
  /// The parts of the names of the figures in goals and requirements.
  std::set<std::string> asked;
  /// What the identities of all points start with.
  std::string shared;
  std::vector<std::string> notes;
};
} // namespace

Expected<std::unique_ptr<Evaluator>> evaluateDeployments(Sweep &sweep) {
  Expected<Scenario> base = loadBase(sweep);
  if (!base)
    return base.takeError();
  auto evaluator = std::make_unique<Deployments>(sweep, std::move(*base));
  if (Error error = evaluator->prepare(sweep))
    return error;
  return evaluator;
}

} // namespace perf::explore
