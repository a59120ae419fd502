#include "explore/Explore.h"
#include "explore/search/Front.h"
#include "test/unit/support/Failure.h"

#include "llvm/Support/ScopedPrinter.h"

#include <gmock/gmock.h>
#include <sqlite3.h>
#include <tbb/task_arena.h>

#include <filesystem>
#include <mutex>
#include <random>
#include <set>

namespace perf::explore {
namespace {

using testing::HasSubstr;
namespace json = llvm::json;

const char *const figureNames[] = {"latency_s", "energy_j", "tokens_per_s"};

Sweep gridOf(const std::vector<unsigned> &lengths, size_t goals) {
  Sweep sweep{.file = "s.yaml"};
  for (const unsigned length : lengths) {
    Axis &axis = sweep.axes.emplace_back();
    axis.key = "k" + std::to_string(sweep.axes.size());
    for (unsigned value = 0; value < length; ++value)
      axis.values.push_back(
          {.kind = YamlNode::Scalar, .text = std::to_string(value)});
  }
  for (size_t goal = 0; goal < goals; ++goal)
    sweep.goals.push_back({figureNames[goal], {}, goal == 2});
  return sweep;
}

void limit(Sweep &sweep, const std::string &figure, int most) {
  sweep.requirements.push_back({figure + " <= " + std::to_string(most),
                                {"s.yaml", 7, 11},
                                figure,
                                Requirement::AtMost,
                                double(most)});
}

/// Figures are small random integers, so ties are common. A point is excluded
/// if its area, 3 more than its first place, passes `mostArea`.
struct Dice : Evaluator {
  struct Truth {
    std::array<int, 3> figures;
    int slack;
    bool fails;
  };

  explicit Dice(unsigned seed) : seed(seed) {}

  virtual Truth truth(const Point &point) const {
    std::minstd_rand random(seed + 1);
    for (const uint32_t place : point)
      random.seed(random() ^ (place * 2654435761U));
    const auto roll = [&](int sides) { return int(random() / 64 % sides); };
    return {
        {10 + roll(12), 10 + roll(12), 10 + roll(12)}, roll(6), roll(15) == 0};
  }

  json::Object within(const Point &point, int slack) const {
    const auto [latency, energy, tokens] = truth(point).figures;
    return json::Object{
        {"total", json::Object{{"area_mm2", point[0] + 3},
                               {"latency_s", latency - slack},
                               {"energy_j", energy - slack},
                               {"tokens_per_s", tokens + slack}}}};
  }

  std::string identity(const Point &point) const override {
    return llvm::to_string(json::Value{seed, json::Array(point)});
  }

  Result preview(const Point &point) const override {
    if (point[0] + 3 > mostArea)
      return {Result::Excluded, within(point, 9), "too large"};
    return {Result::Skipped, within(point, truth(point).slack)};
  }

  Result evaluate(const Point &point, const Screen &screen) const override {
    {
      const std::scoped_lock lock(mutex);
      calls.push_back(point);
    }
    json::Object bounds = within(point, truth(point).slack / 2);
    if (screen && screen(bounds))
      return {Result::Skipped, std::move(bounds)};
    if (truth(point).fails)
      return {Result::Failed, {}, "it's \"unmappable\"; --"};
    return {Result::Evaluated, within(point, 0)};
  }

  llvm::Expected<std::string> design(const Point &) const override {
    return "";
  }
  llvm::Expected<json::Array> pages(const Point &, bool) const override {
    return json::Array();
  }
  std::vector<std::string> assumptions() const override { return {}; }

  unsigned seed, mostArea = 1000;
  mutable std::mutex mutex;
  mutable std::vector<Point> calls;
};

llvm::Expected<Exploration> search(const Sweep &sweep, const Dice &dice,
                                   const ExploreOptions &options = {}) {
  return explore(sweep, dice, *localWorkers(sweep, dice), options);
}

std::set<Point> frontier(const Exploration &exploration) {
  std::set<Point> points;
  for (const ExploredPoint &point : exploration.points)
    if (point.pareto)
      points.insert(point.point);
  return points;
}

std::vector<std::string> lines(const Exploration &exploration) {
  std::vector<std::string> texts;
  texts.reserve(exploration.points.size());
  for (const ExploredPoint &point : exploration.points)
    texts.push_back(llvm::to_string(
        json::Value{json::Array(point.point), point.packed, point.pareto}));
  return texts;
}

bool repeats(const std::vector<Point> &calls) {
  return std::set(calls.begin(), calls.end()).size() < calls.size();
}

/// By comparing every pair.
std::set<Point> trueFrontier(const Sweep &sweep, const Dice &dice,
                             int mostEnergy) {
  std::map<Point, Score> scores;
  for (const Point &point : valueOf(listPoints(sweep))) {
    const auto [figures, slack, fails] = dice.truth(point);
    if (fails || point[0] + 3 > dice.mostArea || figures[1] > mostEnergy)
      continue;
    scores[point] = {1.0 * figures[0], 1.0 * figures[1], -1.0 * figures[2]};
    scores[point].resize(sweep.goals.size());
  }
  std::set<Point> points;
  for (const auto &own : scores)
    if (llvm::none_of(scores, [&](const auto &other) {
          return dominates(other.second, own.second);
        }))
      points.insert(own.first);
  return points;
}

TEST(Layers, AreThoseThatPeelingGives) {
  for (size_t goals = 1; goals <= 5; ++goals) {
    std::mt19937 random(goals);
    std::vector<Score> scores(120);
    std::set<size_t> left;
    for (Score &score : scores) {
      left.insert(left.size());
      while (score.size() < goals)
        score.push_back(random() % 5);
    }
    for (const std::vector<size_t> &layer : sortIntoLayers(scores)) {
      std::set<size_t> peeled;
      for (const size_t a : left)
        if (llvm::none_of(left, [&](size_t b) {
              return dominates(scores[b], scores[a]);
            }))
          peeled.insert(a);
      EXPECT_EQ(std::set(layer.begin(), layer.end()), peeled);
      for (const size_t place : layer)
        left.erase(place);
    }
    EXPECT_TRUE(left.empty());
  }
}

TEST(ExactSearch, FindsTheFrontierOfEvaluatingEachPoint) {
  size_t calls = 0, exhaustiveCalls = 0;
  for (unsigned seed = 0; seed < 36; ++seed) {
    Sweep sweep = gridOf({6, 2 + seed % 7, 5}, 1 + seed % 3);
    const int mostEnergy = seed % 2 ? 14 : 99;
    limit(sweep, "energy_j", mostEnergy);
    Dice dice(seed);
    dice.mostArea = 7;
    const std::set<Point> expected = trueFrontier(sweep, dice, mostEnergy);
    EXPECT_EQ(frontier(valueOf(search(sweep, dice))), expected) << seed;
    calls += std::exchange(dice.calls, {}).size();
    sweep.strategy = Strategy::Exhaustive;
    const Exploration whole = valueOf(search(sweep, dice));
    EXPECT_EQ(frontier(whole), expected) << seed;
    EXPECT_EQ(whole.points.size(), countCombinations(sweep));
    EXPECT_EQ(dice.calls.size(), whole.points.size() * 5 / 6);
    exhaustiveCalls += dice.calls.size();
  }
  EXPECT_LT(calls, exhaustiveCalls / 2);
}

TEST(ExactSearch, SkipsNothingInATinySweep) {
  Sweep sweep = gridOf({4, 4}, 2);
  limit(sweep, "latency_s", 1);
  for (const ExploredPoint &point : valueOf(search(sweep, Dice(1))).points)
    EXPECT_NE(point.status, Result::Skipped);
}

/// Runs each batch from its end.
struct Backwards : Workers {
  explicit Backwards(std::unique_ptr<Workers> inner)
      : inner(std::move(inner)) {}
  llvm::Error run(llvm::ArrayRef<Point> batch,
                  std::optional<llvm::ArrayRef<Score>> front,
                  const Sink &sink) override {
    return inner->run(std::vector(batch.rbegin(), batch.rend()), front,
                      [&](size_t place, Result result) {
                        return sink(batch.size() - 1 - place,
                                    std::move(result));
                      });
  }
  std::unique_ptr<Workers> inner;
};

TEST(Exploration, DoesNotDependOnTheWorkers) {
  for (const Strategy strategy : {Strategy::Exact, Strategy::Evolutionary}) {
    Sweep sweep = gridOf({10, 10, 6}, 3);
    sweep.strategy = strategy;
    sweep.evaluations = 150;
    const Dice dice(3);
    Backwards backwards(localWorkers(sweep, dice));
    EXPECT_EQ(lines(valueOf(explore(sweep, dice, backwards, {}))),
              tbb::task_arena(1).execute(
                  [&] { return lines(valueOf(search(sweep, dice))); }));
  }
}

TEST(Exploration, FailsOnAMisspeltFigureAtOnce) {
  Sweep sweep = gridOf({30, 30}, 1);
  sweep.goals[0].figure = "latncy_s";
  const Dice dice(1);
  EXPECT_THAT(failure(search(sweep, dice)), HasSubstr("latency_s"));
  EXPECT_LE(dice.calls.size(), 16U);
}

TEST(Exploration, SaysWhyEveryPointIsExcluded) {
  Sweep sweep = gridOf({4, 2}, 1);
  Dice dice(1);
  dice.mostArea = 2;
  EXPECT_THAT(failure(search(sweep, dice)), HasSubstr("k1=0, k2=0: too large"));
  limit(sweep, "area_mm2", 2);
  EXPECT_THAT(failure(search(sweep, dice)),
              HasSubstr("s.yaml:7:11: error: no point meets 'area_mm2 <= 2': "
                        "the smallest area_mm2 found is 3\n"));
}

TEST(Evolution, TriesEveryPointIfItsBudgetAllows) {
  Sweep sweep = gridOf({5, 5, 4}, 2);
  sweep.strategy = Strategy::Evolutionary;
  sweep.evaluations = 1000;
  ASSERT_EQ(failure(addCondition(sweep, "k1 <= k2", {})), "");
  ASSERT_EQ(failure(bindConditions(sweep)), "");
  const Dice dice(5);
  EXPECT_EQ(frontier(valueOf(search(sweep, dice))),
            trueFrontier(sweep, dice, 99));
  EXPECT_EQ(dice.calls.size(), 15U * 4);
  EXPECT_FALSE(repeats(dice.calls));
}

/// Latency and energy are the distances from two corners of a flat square.
struct Valley : Dice {
  Valley() : Dice(0) {}
  Truth truth(const Point &point) const override {
    int off = 0;
    for (const int place : llvm::drop_begin(point))
      off += std::abs(place - 11);
    return {{int(point[0]) + off, 15 - int(point[0]) + off, 0}, 0, false};
  }
};

TEST(Evolution, FindsMostOfAFrontierThatSamplingWouldMiss) {
  // 10 of 16 million points are on the frontier.
  Sweep sweep = gridOf({16, 16, 16, 16, 16, 16}, 2);
  limit(sweep, "energy_j", 9);
  sweep.strategy = Strategy::Evolutionary;
  sweep.evaluations = 1500;
  const Valley valley;
  const std::set<Point> found = frontier(valueOf(search(sweep, valley)));
  size_t hits = 0;
  for (uint32_t place = 6; place < 16; ++place)
    hits += found.count({place, 11, 11, 11, 11, 11});
  EXPECT_GT(hits, 5U);
  EXPECT_EQ(valley.calls.size(), 1500U);
  EXPECT_FALSE(repeats(valley.calls));
}

class Stored : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_TRUE(mkdtemp(folder.data()));
    options.store = folder + "/it's 100%?.db";
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void execute(const char *sql) const {
    sqlite3 *database = nullptr;
    sqlite3_open(options.store.c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr),
              SQLITE_OK);
    sqlite3_close(database);
  }

  std::string folder = testing::TempDir() + "/perf-store-XXXXXX";
  ExploreOptions options;
};

TEST_F(Stored, ResumesAfterEveryStopAndRepeatsNothing) {
  for (const Strategy strategy : {Strategy::Exact, Strategy::Evolutionary}) {
    Sweep sweep = gridOf({6, 6, 4}, 3);
    sweep.strategy = strategy;
    sweep.evaluations = 50;
    const Dice undisturbed(7 + int(strategy)), dice(undisturbed.seed);
    const Exploration expected = valueOf(search(sweep, undisturbed));
    Exploration exploration{.complete = false};
    size_t runs = 0;
    for (; !exploration.complete; ++runs) {
      size_t fresh = 0;
      options.progress = [&](const Progress &at) {
        fresh = at.done - at.reused;
      };
      options.shouldStop = [&] { return fresh > 0; };
      exploration = tbb::task_arena(2).execute(
          [&] { return valueOf(search(sweep, dice, options)); });
      ASSERT_LT(runs, 200U);
    }
    EXPECT_GT(runs, 10U);
    EXPECT_EQ(lines(exploration), lines(expected));
    EXPECT_THAT(dice.calls,
                testing::UnorderedElementsAreArray(undisturbed.calls));
  }
}

TEST_F(Stored, ServesAWiderSweepButNoOtherInput) {
  const Dice dice(1), other(2);
  valueOf(search(gridOf({3, 3}, 2), dice, options));
  EXPECT_EQ(valueOf(search(gridOf({3, 3}, 2), other, options)).reused, 0U);
  EXPECT_EQ(valueOf(search(gridOf({4, 4}, 2), dice, options)).reused, 9U);
  EXPECT_EQ(dice.calls.size(), 16U);
}

TEST_F(Stored, DoesNotTrustSkipsMadeForOtherAims) {
  Dice dice(4);
  dice.mostArea = 6;
  valueOf(search(gridOf({8, 8, 4}, 1), dice, options));
  dice.mostArea = 99;
  const Sweep sweep = gridOf({8, 8, 4}, 3);
  EXPECT_EQ(frontier(valueOf(search(sweep, dice, options))),
            trueFrontier(sweep, dice, 99));
}

TEST_F(Stored, EvaluatesARowThatCannotBeReadAgain) {
  const Sweep sweep = gridOf({3, 3}, 2);
  const Exploration first = valueOf(search(sweep, Dice(1), options));
  execute("UPDATE results SET result = '{' WHERE point ->> 'k1' = 2");
  const Exploration second = valueOf(search(sweep, Dice(1), options));
  EXPECT_EQ(second.reused, 6U);
  EXPECT_EQ(lines(second), lines(first));
  EXPECT_EQ(valueOf(search(sweep, Dice(1), options)).reused, 9U);
}

} // namespace
} // namespace perf::explore
