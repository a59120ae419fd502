#include "explore/Result.h"

#include "explore/sweep/FigureText.h"
#include "support/Suggest.h"

#include <cmath>

using llvm::StringRef;
using llvm::json::Object;
using llvm::json::Value;

namespace perf::explore {

static constexpr StringRef statusNames[] = {"evaluated", "skipped", "excluded",
                                            "failed"};
/// Where a name is looked for, after the top.
static constexpr StringRef blocks[] = {"total", "train", "serve", "infer"};

StringRef statusName(Result::Status status) { return statusNames[status]; }

/// JSON has no way to write a number that is not finite.
static void dropInfinities(Value &value) {
  if (Object *object = value.getAsObject())
    for (auto &member : *object)
      dropInfinities(member.second);
  else if (llvm::json::Array *array = value.getAsArray())
    llvm::for_each(*array, dropInfinities);
  else if (!std::isfinite(value.getAsNumber().value_or(0)))
    value = nullptr;
}

Value toJSON(const Result &result) {
  Value value = Object{{"status", statusName(result.status)},
                       {"figures", Object(result.figures)},
                       {"reason", llvm::json::isUTF8(result.reason)
                                      ? result.reason
                                      : llvm::json::fixUTF8(result.reason)}};
  dropInfinities(value);
  return value;
}

bool fromJSON(const Value &value, Result &result, llvm::json::Path path) {
  llvm::json::ObjectMapper mapper(value, path);
  std::string status;
  result.reason.clear();
  if (!mapper || !mapper.map("status", status) ||
      !mapper.mapOptional("reason", result.reason))
    return false;
  const auto *name = llvm::find(statusNames, status);
  const Object *figures = value.getAsObject()->getObject("figures");
  if (name == std::end(statusNames) || !figures) {
    path.report("expected a known status, and figures");
    return false;
  }
  result.status = Result::Status(name - statusNames);
  result.figures = *figures;
  return true;
}

static StringRef nameOf(const Value &item) {
  const Object *object = item.getAsObject();
  return object ? object->getString("name").value_or("") : "";
}

/// What is at `path`, or the null that stands in place of a part of it.
static const Value *descend(const Object &object, StringRef path) {
  const auto [key, rest] = path.split('.');
  const Value *value = object.get(key);
  if (!value || rest.empty() || value->kind() == Value::Null)
    return value;
  if (const Object *inner = value->getAsObject())
    return descend(*inner, rest);
  if (const llvm::json::Array *items = value->getAsArray())
    for (const Value &item : *items)
      if (StringRef tail = rest; item.getAsObject() &&
                                 tail.consume_front(nameOf(item)) &&
                                 tail.consume_front("."))
        if (const Value *found = descend(*item.getAsObject(), tail))
          return found;
  return nullptr;
}

/// A number, a Boolean or null.
static const Value *findValue(const Object &figures, StringRef name) {
  const auto isFigure = [](const Value *value) {
    return value &&
           llvm::is_contained({Value::Number, Value::Boolean, Value::Null},
                              value->kind());
  };
  if (const Value *value = descend(figures, name); isFigure(value))
    return value;
  for (const StringRef key : blocks)
    if (const Object *block = figures.getObject(key))
      if (const Value *value = descend(*block, name); isFigure(value))
        return value;
  return nullptr;
}

std::optional<double> findFigure(const Object &figures, StringRef name) {
  const Value *value = findValue(figures, name);
  if (!value)
    return std::nullopt;
  if (const std::optional<bool> flag = value->getAsBoolean())
    return double(*flag);
  const std::optional<double> number = value->getAsNumber();
  return number && std::isfinite(*number) ? number : std::nullopt;
}

static const Object *figuresOf(const SweptWorkload &workload,
                               const Object &figures) {
  if (const llvm::json::Array *items = figures.getArray("workloads"))
    for (const Value &item : *items)
      if (nameOf(item) == workload.name)
        return item.getAsObject();
  return nullptr;
}

/// Adds the shortest name of each figure in `object`.
static void listNames(const Object &object, const std::string &prefix,
                      std::vector<std::string> &names) {
  for (const auto &member : object) {
    const std::string name = prefix + member.first.str();
    const Value &value = member.second;
    if (const Object *inner = value.getAsObject()) {
      listNames(*inner, llvm::is_contained(blocks, name) ? "" : name + ".",
                names);
    } else if (const llvm::json::Array *items = value.getAsArray()) {
      for (const Value &item : *items)
        if (!nameOf(item).empty())
          listNames(*item.getAsObject(), name + "." + nameOf(item).str() + ".",
                    names);
    } else if (value.kind() != Value::String) {
      names.push_back(name);
    }
  }
}

static llvm::Error checkName(const Sweep &sweep, const Object &figures,
                             StringRef name, const SourceLoc &loc) {
  if (findValue(figures, name))
    return llvm::Error::success();
  std::vector<std::string> names;
  listNames(figures, "", names);
  llvm::sort(names, [](const std::string &a, const std::string &b) {
    return std::pair(a.size(), StringRef(a)) <
           std::pair(b.size(), StringRef(b));
  });
  StringRef typed = name;
  if (llvm::is_contained(blocks, name.split('.').first) && name.contains('.'))
    typed = name.split('.').second;
  std::vector<StringRef> near, all(names.begin(), names.end()), plain;
  for (const StringRef known : all) {
    if (known.starts_with(typed.str() + ".") ||
        (near.empty() && known.contains(typed)))
      near.push_back(known);
    if (!known.contains('.'))
      plain.push_back(known);
  }
  for (const Axis &axis : sweep.axes) {
    if (sameKey(axis.key, name))
      return makeError(loc, "'" + name +
                                "' is a varied key, but a goal must be a "
                                "figure of the report, such as 'latency_s'");
    if (closestMatch(name, {axis.key}) && !closestMatch(typed, all))
      near.emplace_back(axis.key);
  }
  if (const auto match = closestMatch(typed, all); match && near.empty())
    near.push_back(*match);
  llvm::sort(plain);
  return makeError(loc, "there is no figure '" + name + "'; " +
                            (near.empty()
                                 ? "expected " + quotedList(plain)
                                 : "did you mean " + quotedList(near) + "?"));
}

llvm::Error checkFigureNames(const Sweep &sweep, const Object &figures) {
  // A server that does not fit is not simulated, and lacks most figures.
  if (sweep.scenario && !figures.get("train") &&
      findFigure(figures, "total.fits") == 0)
    return llvm::Error::success();
  for (const Goal &goal : sweep.goals)
    if (llvm::Error error = checkName(sweep, figures, goal.figure, goal.loc))
      return error;
  for (const Requirement &limit : sweep.requirements)
    if (llvm::Error error = checkName(sweep, figures, limit.figure, limit.loc))
      return error;
  for (const SweptWorkload &workload : sweep.workloads)
    if (const Object *own = figuresOf(workload, figures))
      for (const Requirement &limit : workload.requirements)
        if (llvm::Error error = checkName(sweep, *own, limit.figure, limit.loc))
          return error;
  return llvm::Error::success();
}

/// Each has a phrase for its breach in place of its text.
static llvm::ArrayRef<Requirement> impliedRequirements() {
  static const Requirement implied[] = {
      {"it does not fit its memory", {}, "total.fits", Requirement::AtLeast, 1},
      {"it cannot keep up with the workloads' rates",
       {},
       "total.busy",
       Requirement::AtMost,
       1},
      {"it is overloaded", {}, "serve.overloaded", Requirement::AtMost, 0}};
  return implied;
}

std::vector<std::string> unmetRequirements(const Sweep &sweep,
                                           const Object &figures) {
  std::vector<std::string> unmet;
  const auto check = [&](const Requirement &limit, const Object *from,
                         const std::string &prefix) {
    const std::optional<double> value =
        from ? findFigure(*from, limit.figure) : std::nullopt;
    if (value && limit.holds(*value))
      return;
    const std::string phrase =
        prefix + limit.text + " (it is " +
        (value ? figureText(limit.figure, value) : "unknown") + ")";
    if (!llvm::is_contained(unmet, phrase))
      unmet.push_back(phrase);
  };
  for (const Requirement &limit : impliedRequirements())
    if (const auto value = findFigure(figures, limit.figure);
        value && !limit.holds(*value))
      unmet.push_back(limit.text);
  for (const Requirement &limit : sweep.requirements)
    check(limit, &figures, "");
  for (const SweptWorkload &workload : sweep.workloads)
    for (const Requirement &limit : workload.requirements)
      check(limit, figuresOf(workload, figures), workload.name + ": ");
  if (unmet.empty())
    for (const Goal &goal : sweep.goals)
      if (!findFigure(figures, goal.figure))
        unmet.push_back("its " + goal.figure + " is unknown");
  return unmet;
}

std::optional<Score> scoreOf(const Sweep &sweep, const Object &figures) {
  Score score;
  for (const Goal &goal : sweep.goals) {
    const std::optional<double> value = findFigure(figures, goal.figure);
    if (!value)
      return std::nullopt;
    score.push_back(goal.maximize ? -*value : *value);
  }
  return score;
}

bool dominates(const Score &a, const Score &b) {
  bool better = false;
  for (const auto [mine, theirs] : llvm::zip_equal(a, b)) {
    if (mine > theirs)
      return false;
    better |= mine < theirs;
  }
  return better;
}

/// What `bounds` say of the most or the least that `figure` can be.
static std::optional<double> findBound(const Object &bounds, StringRef figure,
                                       bool most) {
  const StringRef last = figure.substr(figure.rfind('.') + 1);
  const bool isExact = last == "area_mm2" || last == "devices";
  const bool fromAbove =
      last.contains("_per_s_") || last.ends_with("_per_s") ||
      llvm::is_contained(
          {"mfu", "goodput", "utilization", "fits", "meets_target"}, last);
  return isExact || fromAbove == most ? findFigure(bounds, figure)
                                      : std::nullopt;
}

static bool mustBreak(const Requirement &limit, const Object &bounds) {
  const std::optional<double> least = findBound(bounds, limit.figure, false),
                              most = findBound(bounds, limit.figure, true);
  if (limit.relation == Requirement::Equal)
    return (least && *least > limit.limit) || (most && *most < limit.limit);
  const std::optional<double> best =
      limit.relation <= Requirement::Below ? least : most;
  return best && !limit.holds(*best);
}

bool isHopeless(const Sweep &sweep, const Object &bounds,
                llvm::ArrayRef<Score> front) {
  const auto breaksAny = [](llvm::ArrayRef<Requirement> limits,
                            const Object *from) {
    return from && llvm::any_of(limits, [&](const Requirement &limit) {
             return mustBreak(limit, *from);
           });
  };
  if (breaksAny(impliedRequirements(), &bounds) ||
      breaksAny(sweep.requirements, &bounds))
    return true;
  for (const SweptWorkload &workload : sweep.workloads)
    if (breaksAny(workload.requirements, figuresOf(workload, bounds)))
      return true;
  Score best;
  for (const Goal &goal : sweep.goals) {
    const std::optional<double> bound =
        findBound(bounds, goal.figure, goal.maximize);
    if (!bound)
      return false;
    best.push_back(goal.maximize ? -*bound : *bound);
  }
  return llvm::any_of(
      front, [&](const Score &score) { return dominates(score, best); });
}

} // namespace perf::explore
