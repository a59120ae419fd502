#include "explore/search/Ledger.h"

#include "explore/search/Front.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cmath>

namespace json = llvm::json;

namespace perf::explore {

char Stopped::ID;

/// How many points are previewed or looked up between two looks at
/// `shouldStop`, and under one lock on the store.
static constexpr size_t chunk = 4096;

static void inParallel(size_t count, llvm::function_ref<void(size_t)> body) {
  tbb::parallel_for(size_t(0), count, [&](size_t i) {
    tbb::this_task_arena::isolate([&] { body(i); });
  });
}

static std::string textOf(const json::Value &value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  text.shrink_to_fit();
  return text;
}

static std::optional<Result> unpack(llvm::StringRef text) {
  const std::optional<json::Value> value =
      llvm::expectedToOptional(json::parse(text));
  Result result;
  json::Path::Root root;
  if (!value || !fromJSON(*value, result, root))
    return std::nullopt;
  return result;
}

Result ExploredPoint::result() const {
  return unpack(packed).value_or(
      Result{Result::Failed, {}, "its result cannot be read"});
}

static std::string valuesOf(const Sweep &sweep, const Point &point) {
  json::Object values;
  for (const auto &[axis, place] : llvm::zip_equal(sweep.axes, point)) {
    const YamlNode &node = axis.values[place];
    const std::string text =
        node.kind == YamlNode::Scalar ? node.text : valueText(node);
    values[axis.key] =
        llvm::expectedToOptional(json::parse(text)).value_or(text);
  }
  return textOf(std::move(values));
}

static void describe(const Sweep &sweep, const Result &result, Entry &entry) {
  entry.status = result.status;
  entry.packed = textOf(toJSON(result));
  if (result.status == Result::Evaluated) {
    entry.unmet = unmetRequirements(sweep, result.figures);
    entry.candidate = entry.unmet.empty();
  }
  entry.score.clear();
  for (const Goal &goal : sweep.goals) {
    const std::optional<double> value = findFigure(result.figures, goal.figure);
    const bool known = value && !std::isnan(*value);
    entry.candidate &= known;
    entry.score.push_back(!known          ? -HUGE_VAL
                          : goal.maximize ? -*value
                                          : *value);
  }
  entry.excess = 0;
  for (const Requirement &requirement : sweep.requirements)
    if (const auto value = findFigure(result.figures, requirement.figure);
        value && std::isfinite(*value) && !requirement.holds(*value))
      entry.excess += std::abs(*value - requirement.limit) /
                      (requirement.limit ? std::abs(requirement.limit) : 1);
}

void Ledger::expect(size_t total) {
  progress.total = total;
  if (options.progress)
    options.progress(progress);
}

llvm::Error Ledger::checkStop() const {
  if (options.shouldStop && options.shouldStop())
    return llvm::make_error<Stopped>();
  return llvm::Error::success();
}

llvm::Error Ledger::add(std::vector<Point> points) {
  if (list.empty())
    list.reserve(points.size());
  for (size_t from = 0; from < points.size(); from += chunk) {
    if (llvm::Error error = checkStop())
      return error;
    const size_t first = list.size();
    const size_t count = std::min(chunk, points.size() - from);
    list.resize(first + count);
    inParallel(count, [&](size_t i) {
      Entry &entry = list[first + i];
      entry.point = std::move(points[from + i]);
      describe(sweep, evaluator.preview(entry.point), entry);
    });
    progress.unseen = points.size() - from - count;
    expect(progress.total);
    std::vector<size_t> decided;
    for (size_t place = first; place < list.size(); ++place)
      if (list[place].status != Result::Skipped)
        decided.push_back(place);
    if (llvm::Error error = settleAll(decided, std::nullopt, true))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error Ledger::evaluate(llvm::ArrayRef<size_t> places, Front front) {
  return settleAll(places, front, false);
}

llvm::Error Ledger::skip(llvm::ArrayRef<size_t> places,
                         llvm::ArrayRef<Score> front) {
  for (size_t from = 0; from < places.size(); from += chunk)
    if (llvm::Error error =
            settleAll(places.drop_front(from).take_front(chunk), front, true))
      return error;
  return llvm::Error::success();
}

llvm::Expected<std::vector<Ledger::Lookup>>
Ledger::lookUp(llvm::ArrayRef<size_t> places) {
  std::vector<Lookup> lookups(places.size());
  if (!store || places.empty())
    return lookups;
  const std::string program = programIdentity() + "\n";
  std::vector<std::string> keys(places.size());
  inParallel(places.size(), [&](size_t i) {
    const std::string text =
        program + evaluator.identity(list[places[i]].point);
    keys[i] = llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)),
                          true);
  });
  llvm::Expected<std::vector<std::string>> results = store->find(keys);
  if (!results)
    return results.takeError();
  for (size_t i = 0; i < places.size(); ++i)
    lookups[i] = {std::move(keys[i]), std::move((*results)[i])};
  return lookups;
}

/// An exclusion or a skip follows from a sweep's aims, which no key covers, so
/// only the present sweep can confirm it.
static bool canReuse(const Sweep &sweep, const Result &stored,
                     const Entry &entry, Ledger::Front front) {
  if (entry.status != Result::Skipped || stored.status == Result::Excluded)
    return textOf(toJSON(stored)) == entry.packed;
  return stored.status != Result::Skipped ||
         (front && isHopeless(sweep, stored.figures, *front));
}

llvm::Error Ledger::settleAll(llvm::ArrayRef<size_t> places, Front front,
                              bool byPreview) {
  if (places.empty())
    return llvm::Error::success();
  if (llvm::Error error = checkStop())
    return error;
  llvm::Expected<std::vector<Lookup>> lookups = lookUp(places);
  if (!lookups)
    return lookups.takeError();

  std::vector<size_t> open;
  std::vector<Point> batch;
  for (size_t i = 0; i < places.size(); ++i) {
    Entry &entry = list[places[i]];
    const auto &[key, packed] = (*lookups)[i];
    const std::optional<Result> stored =
        packed.empty() ? std::nullopt : unpack(packed);
    const bool reused = stored && canReuse(sweep, *stored, entry, front);
    if (reused)
      describe(sweep, *stored, entry);
    if (!reused && !byPreview) {
      open.push_back(i);
      batch.push_back(entry.point);
    } else if (llvm::Error error = settle(entry, key, reused)) {
      return error;
    }
  }
  if (batch.empty())
    return llvm::Error::success();
  if (llvm::Error error = checkStop())
    return error;

  size_t left = batch.size();
  const auto sink = [&](size_t at, const Result &result) -> llvm::Error {
    Entry &entry = list[places[open[at]]];
    describe(sweep, result, entry);
    --left;
    if (llvm::Error error = settle(entry, (*lookups)[open[at]].key, false))
      return error;
    return checkStop();
  };
  if (llvm::Error error = workers.run(batch, front, sink))
    return error;
  if (left == 0)
    return llvm::Error::success();
  if (llvm::Error error = checkStop())
    return error;
  return makeError({sweep.file}, "the workers gave no result for " +
                                     llvm::Twine(left) + " of the points");
}

llvm::Error Ledger::settle(Entry &entry, const std::string &key, bool reused) {
  entry.settled = true;
  if (store && !reused)
    if (llvm::Error error =
            store->put({key, valuesOf(sweep, entry.point),
                        statusName(entry.status).str(), entry.packed}))
      return error;
  if (entry.status == Result::Evaluated && !namesChecked) {
    const Result result = entry.result();
    if (llvm::Error error = checkFigureNames(sweep, result.figures))
      return error;
    // A point that does not fit its memory may lack figures, and passes.
    namesChecked = findFigure(result.figures, "fits") != 0.0;
  }
  ++progress.done;
  progress.reused += reused;
  if (options.progress)
    options.progress(progress);
  return llvm::Error::success();
}

Exploration Ledger::close() {
  std::vector<Entry *> candidates;
  std::vector<Score> scores;
  for (Entry &entry : list)
    if (entry.settled && entry.candidate) {
      candidates.push_back(&entry);
      scores.push_back(std::move(entry.score));
    }
  for (const std::vector<size_t> &layer : sortIntoLayers(scores, 1))
    for (const size_t place : layer)
      candidates[place]->pareto = true;

  Exploration exploration{.reused = progress.reused};
  exploration.points.reserve(progress.done);
  for (Entry &entry : list)
    if (entry.settled)
      exploration.points.push_back(static_cast<ExploredPoint &&>(entry));
  list.clear();
  llvm::sort(exploration.points,
             [](const ExploredPoint &a, const ExploredPoint &b) {
               return a.point < b.point;
             });
  return exploration;
}

} // namespace perf::explore
