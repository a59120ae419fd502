// The space is halved again and again. Interval arithmetic settles most parts
// in nanoseconds. Wherever that stops yielding points, Z3 says which parts are
// empty.

#include "explore/Space.h"

#include "explore/sweep/Solver.h"
#include "explore/sweep/Values.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"

#include <random>
#include <set>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf::explore {

/// Steps without a point before Z3 is asked.
static constexpr uint64_t patience = 2000;
/// Z3 is slow on products, where intervals do well. So it gets as much time as
/// they have had, and some more for each part that it proves empty. In steps:
static constexpr uint64_t solverStep = 6, reward = 20'000;
static constexpr uint64_t mostSteps = 40'000'000;

std::vector<std::string> assignmentsOf(const Sweep &sweep, const Point &point) {
  std::vector<std::string> assignments;
  for (const auto [axis, place] : llvm::zip_equal(sweep.axes, point))
    assignments.push_back(axis.key + "=" + valueText(axis.values[place]));
  return assignments;
}

double countCombinations(const Sweep &sweep) {
  double count = 1;
  for (const Axis &axis : sweep.axes)
    count *= double(axis.values.size());
  return count;
}

bool meetsConditions(const Sweep &sweep, const Point &point) {
  llvm::SmallVector<Span, 16> box;
  for (const uint32_t place : point)
    box.push_back({place, place});
  return llvm::all_of(sweep.conditions, [&](const Condition &condition) {
    return condition.tree && judge(*condition.tree, box) == Verdict::Always;
  });
}

namespace {
class Search {
public:
  /// Says whether to go on.
  using Visitor = llvm::function_ref<bool(const Point &)>;

  explicit Search(const Sweep &sweep);

  /// Visits the points that meet `conditions`, in an order that `random`
  /// shuffles. False if the visitor or the limit on work ended it.
  bool run(std::vector<unsigned> conditions, Visitor visitor,
           std::mt19937_64 *random = nullptr);
  bool run(Visitor visitor, std::mt19937_64 *random = nullptr) {
    return run(all, visitor, random);
  }
  bool isSpent() const {
    return steps + solverStep * solver.work() > mostSteps;
  }
  /// For a search that found no point, or is spent.
  Error explain();

private:
  bool visit(ArrayRef<unsigned> conditions);
  double sizeOf(ArrayRef<unsigned> axes) const;

  const Sweep &sweep;
  Solver solver;
  std::vector<unsigned> all, everyAxis;
  std::vector<std::vector<unsigned>> axesRead;
  Box box;
  Point point;
  Visitor visitor;
  std::mt19937_64 *random = nullptr;
  uint64_t steps = 0, lastHope = 0, rewards = 0;
};
} // namespace

Search::Search(const Sweep &sweep)
    : sweep(sweep), solver(sweep), point(sweep.axes.size()) {
  for (const Axis &axis : sweep.axes) {
    everyAxis.push_back(box.size());
    box.push_back({0, uint32_t(axis.values.size() - 1)});
  }
  for (const Condition &condition : sweep.conditions) {
    all.push_back(axesRead.size());
    axesRead.push_back(axesOf(*condition.tree));
  }
}

double Search::sizeOf(ArrayRef<unsigned> axes) const {
  double size = 1;
  for (const unsigned axis : axes)
    size *= box[axis].last - box[axis].first + 1;
  return size;
}

bool Search::run(std::vector<unsigned> conditions, Visitor visitor,
                 std::mt19937_64 *random) {
  this->visitor = visitor;
  this->random = random;
  lastHope = steps;
  // The conditions that are soonest settled come first.
  llvm::stable_sort(conditions, [&](unsigned a, unsigned b) {
    return sizeOf(axesRead[a]) < sizeOf(axesRead[b]);
  });
  return visit(conditions);
}

bool Search::visit(ArrayRef<unsigned> conditions) {
  ++steps;
  if (isSpent())
    return false;
  llvm::SmallVector<unsigned, 16> open;
  for (const unsigned condition : conditions) {
    const Verdict verdict = judge(*sweep.conditions[condition].tree, box);
    if (verdict == Verdict::Never)
      return true;
    if (verdict == Verdict::Sometimes)
      open.push_back(condition);
  }
  if (!open.empty() && steps - lastHope > patience &&
      solverStep * solver.work() < steps + rewards &&
      sizeOf(everyAxis) > patience) {
    if (solver.refute(box, open)) {
      rewards += reward;
      return true;
    }
    lastHope = steps;
  }

  const ArrayRef<unsigned> axes = open.empty() ? everyAxis : axesRead[open[0]];
  const size_t start = random && !axes.empty() ? (*random)() % axes.size() : 0;
  for (size_t turn = 0; turn < axes.size(); ++turn) {
    Span &span = box[axes[(start + turn) % axes.size()]];
    if (span.first == span.last)
      continue;
    const Span whole = span;
    const uint32_t middle = (whole.first + whole.last) / 2;
    Span halves[] = {{whole.first, middle}, {middle + 1, whole.last}};
    if (random &&
        whole.first + (*random)() % (whole.last - whole.first + 1) > middle)
      std::swap(halves[0], halves[1]);
    const bool goesOn = llvm::all_of(halves, [&](Span half) {
      span = half;
      return visit(open);
    });
    span = whole;
    return goesOn;
  }
  for (auto [place, span] : llvm::zip_equal(point, box))
    place = span.first;
  lastHope = steps;
  return visitor(point);
}

Error Search::explain() {
  if (isSpent())
    return makeError(sweep.conditions.empty() ? SourceLoc{sweep.file}
                                              : sweep.conditions[0].loc,
                     "the conditions are too hard to solve over " +
                         formatCount(countCombinations(sweep)) +
                         " combinations; give their keys fewer values");
  // Z3's core need not be minimal, so each member is left out in turn.
  std::vector<unsigned> core = solver.refute(box, all).value_or(all);
  for (size_t place = core.size(); place-- > 0;) {
    std::vector<unsigned> others = core;
    others.erase(others.begin() + std::ptrdiff_t(place));
    if (run(others, [](const Point &) { return false; }))
      core = others;
  }
  const Condition &first = sweep.conditions[core[0]];
  std::vector<Note> notes;
  std::set<unsigned> axes;
  for (const unsigned member : core) {
    const Condition &condition = sweep.conditions[member];
    if (member != core[0])
      notes.push_back(
          {condition.loc, "it conflicts with '" + condition.text + "'"});
    axes.insert(axesRead[member].begin(), axesRead[member].end());
  }
  for (const unsigned place : axes) {
    const Axis &axis = sweep.axes[place];
    std::string values;
    for (const auto [index, value] : llvm::enumerate(axis.values))
      if (index < 7 || index + 1 == axis.values.size())
        values += (index == 0 ? "" : ", ") + valueText(value);
      else if (index == 7)
        values += ", ...";
    notes.push_back({axis.loc, "'" + axis.key + "' takes " + values});
  }
  return makeError(first.loc,
                   "no point meets '" + first.text + "'" +
                       (core.size() == 1
                            ? "; loosen it, or add values"
                            : " together with the conditions below; loosen "
                              "one of them, or add values"),
                   std::move(notes));
}

static Error checkBound(const Sweep &sweep) {
  for (const Condition &condition : sweep.conditions)
    if (!condition.tree)
      return makeError(condition.loc, "this condition reads a key whose 'all' "
                                      "was not spelt out; list its values");
  return Error::success();
}

Expected<std::vector<Point>> listPoints(const Sweep &sweep) {
  if (Error error = checkBound(sweep))
    return error;
  const auto tooMany = [&] {
    return makeError(sweep.axes[0].loc,
                     "the sweep has more than " + Twine(mostPoints) +
                         " points; give fewer values, add conditions, or use "
                         "'search: evolutionary'");
  };
  if (sweep.conditions.empty() && countCombinations(sweep) > mostPoints)
    return tooMany();
  std::vector<Point> points;
  Search search(sweep);
  search.run([&](const Point &point) {
    points.push_back(point);
    return points.size() <= mostPoints;
  });
  if (points.size() > mostPoints)
    return tooMany();
  if (points.empty() || search.isSpent())
    return search.explain();
  llvm::sort(points);
  return points;
}

Expected<std::vector<Point>> samplePoints(const Sweep &sweep, size_t count,
                                          uint64_t seed) {
  if (Error error = checkBound(sweep))
    return error;
  std::mt19937_64 random(seed);
  std::set<Point> seen;
  std::vector<Point> points;
  const auto isOld = [&](const Point &point) {
    if (!seen.insert(point).second)
      return true;
    points.push_back(point);
    return false;
  };
  // Plain draws are uniform, so they go first.
  constexpr size_t drawsForEach = 20;
  Point point(sweep.axes.size());
  for (size_t draw = 0; draw / drawsForEach < count && points.size() < count;
       ++draw) {
    for (auto [place, axis] : llvm::zip_equal(point, sweep.axes))
      place = random() % axis.values.size();
    if (meetsConditions(sweep, point))
      isOld(point);
  }
  Search search(sweep);
  while (points.size() < count && !search.isSpent())
    if (search.run(isOld, &random))
      break;
  if (points.empty() && count > 0)
    return search.explain();
  return points;
}

static Expected<uint32_t> findPlace(const Axis &axis, StringRef text) {
  const std::optional<YamlNode> wanted =
      llvm::expectedToOptional(parseYaml(text, ""));
  std::vector<std::string> texts;
  for (const auto [place, value] : llvm::enumerate(axis.values)) {
    if (text.trim() == value.text || (wanted && sameValue(value, *wanted)))
      return place;
    texts.push_back(valueText(value));
  }
  return makeError(axis.loc, "'" + axis.key + "' is never '" + text +
                                 "'; it takes " + llvm::join(texts, ", "));
}

Expected<Point> findPoint(const Sweep &sweep,
                          ArrayRef<std::string> assignments) {
  constexpr uint32_t unset = UINT32_MAX;
  Point point(sweep.axes.size(), unset);
  std::vector<StringRef> keys;
  keys.reserve(sweep.axes.size());
  for (const Axis &axis : sweep.axes)
    keys.emplace_back(axis.key);
  for (const StringRef assignment : assignments) {
    const std::string key = dottedKey(assignment.split('=').first);
    const size_t axis =
        llvm::find_if(keys, [&](StringRef x) { return sameKey(x, key); }) -
        keys.begin();
    if (!assignment.contains('='))
      return makeError({sweep.file},
                       "expected KEY=VALUE, found '" + assignment + "'");
    if (axis == keys.size())
      return makeError({sweep.file}, "the sweep does not vary '" + key + "'; " +
                                         suggest(key, keys));
    if (point[axis] != unset)
      return makeError({sweep.file}, "the point gives '" + key + "' twice");
    if (Error error = findPlace(sweep.axes[axis], assignment.split('=').second)
                          .moveInto(point[axis]))
      return error;
  }
  for (auto [place, axis] : llvm::zip_equal(point, sweep.axes)) {
    if (place == unset && axis.values.size() > 1)
      return makeError(axis.loc, "the point needs a value for '" + axis.key +
                                     "', as in '" + axis.key + "=" +
                                     valueText(axis.values[0]) + "'");
    if (place == unset)
      place = 0;
  }
  return point;
}

} // namespace perf::explore
