#include "explore/Result.h"
#include "explore/sweep/Solver.h"
#include "test/unit/support/Failure.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

namespace perf::explore {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

llvm::Expected<Sweep> read(const std::string &text) {
  return readSweep(valueOf(parseYaml(text, "d/s.yaml")), "d/s.yaml");
}

Sweep chips(const std::string &text) {
  return valueOf(read("arch: simba\nworkloads: m.mlir\n" + text));
}

Texts valuesOf(const std::string &range) {
  const Sweep sweep = chips("vary: {k: " + range + "}");
  Texts texts;
  for (const YamlNode &value : sweep.axes[0].values)
    texts.push_back(valueText(value));
  return texts;
}

llvm::json::Object object(llvm::StringRef text) {
  return *valueOf(llvm::json::parse(text)).getAsObject();
}

TEST(Sweep, ReadsWorkloadsAndLimits) {
  const Sweep sweep = valueOf(read(R"(
arch: npu.yaml
workloads:
  - resnet-50
  - {file: m.onnx, dim: {batch: 8}, rate: 30 frames/s, require: latency_s <= 33 ms}
  - {model: m.mlir, rate: 120/min, weight: 3}
set: {"pes.shape[1]": 4}
vary: {clock: [1 GHz]}
require: ["2 W > power_w", "1 KiB <= peak_memory_bytes < 8 GiB and mfu >= 40%"]
)"));
  EXPECT_EQ(sweep.settings.arch, "d/npu.yaml");
  EXPECT_THAT(sweep.settings.overrides, ElementsAre("pes.shape.1=4"));
  ASSERT_EQ(sweep.workloads.size(), 3U);
  EXPECT_EQ(sweep.workloads[0].file, "resnet-50");
  EXPECT_THAT(sweep.workloads[1].dims, ElementsAre("batch=8"));
  EXPECT_EQ(sweep.workloads[1].rate, 30);
  EXPECT_EQ(sweep.workloads[1].requirements.at(0).limit, 0.033);
  EXPECT_EQ(sweep.workloads[2].name, "m-2");
  EXPECT_EQ(sweep.workloads[2].rate, 2);
  using Limit = std::tuple<std::string, Requirement::Relation, double>;
  std::vector<Limit> limits;
  limits.reserve(sweep.requirements.size());
  for (const Requirement &limit : sweep.requirements)
    limits.emplace_back(limit.figure, limit.relation, limit.limit);
  EXPECT_THAT(
      limits,
      ElementsAre(Limit("power_w", Requirement::Below, 2),
                  Limit("peak_memory_bytes", Requirement::AtLeast, 1024),
                  Limit("peak_memory_bytes", Requirement::Below, 0x1p33),
                  Limit("mfu", Requirement::AtLeast, 0.4)));
}

TEST(Sweep, SpellsOutRanges) {
  EXPECT_THAT(valuesOf("{from: 256 KiB, to: 2 MiB, times: 2}"),
              ElementsAre("256 KiB", "512 KiB", "1 MiB", "2 MiB"));
  EXPECT_THAT(valuesOf("{from: 0.1, to: 0.3, step: 0.1}"),
              ElementsAre("0.1", "0.2", "0.3"));
  EXPECT_THAT(valuesOf("{from: 500 MHz, to: 1.5 GHz, count: 3}"),
              ElementsAre("500 MHz", "1 GHz", "1.5 GHz"));
  EXPECT_THAT(valuesOf("{from: 2, to: 4}"), ElementsAre("2", "3", "4"));
}

TEST(Sweep, ValuesReadBack) {
  for (const char *text : {"", "null", "~", "a: b", "a, b", "#a", " a", "- a",
                           "a\nb", "\"\\", "*a", "[a]", "2:4", "\u00B5m"}) {
    const YamlNode value{YamlNode::Scalar, {}, text};
    const YamlNode list{YamlNode::List, {}, "", {value}};
    EXPECT_EQ(valueOf(parseYaml(valueText(value), "")).text, text);
    EXPECT_EQ(valueOf(parseYaml(valueText(list), "")).children.at(0).text,
              text);
  }
}

TEST(Space, ReadsUnitsItemsAndWords) {
  const auto count = [](const std::string &condition) {
    return valueOf(listPoints(chips(R"(
set: {lanes: 2}
vary:
  buffer.size: [512 B, 1 KiB, 0.5 MiB]
  pes.shape: [[8, 8], [16, 32]]
  dataflow: [weight-stationary, free]
  gated: [true, false]
require:
  - )" + condition)))
        .size();
  };
  // Of 3 x 2 x 2 x 2 points.
  EXPECT_EQ(count("buffer.size <= 1024 B"), 16U);
  EXPECT_EQ(count("pes.shape[0] * pes.shape.1 * lanes * 1 B > buffer.size"),
            4U);
  EXPECT_EQ(count("size / 1 KiB % 2 == 0"), 8U);
  EXPECT_EQ(count("dataflow == Weight_Stationary or not gated"), 18U);
  EXPECT_EQ(count("(dataflow != 'free') and gated == false"), 6U);
  EXPECT_EQ(count("pes.shape == [16, 32]"), 12U);
  EXPECT_EQ(count("8 < pes.shape[0] <= 16"), 12U);
}

/// Text, and what it means in whole numbers.
struct Formula {
  std::string text;
  std::function<int64_t(const Point &)> value;
};

/// The value at each place of every axis, in no order.
int64_t valueAt(int64_t place) { return place * 7 % 12 - 2; }

Formula randomNumber(std::mt19937 &random, int depth) {
  if (depth == 0) {
    const unsigned axis = random() % 4;
    return {std::string(1, char('a' + axis)),
            [=](const Point &point) { return valueAt(point[axis]); }};
  }
  const Formula x = randomNumber(random, depth - 1),
                y = randomNumber(random, int(random() % depth));
  const char op = "+-*%"[random() % 4];
  const int64_t base = 2 + int64_t(random() % 6);
  return {"(" + x.text + op + (op == '%' ? std::to_string(base) : y.text) + ")",
          [=](const Point &point) {
            const int64_t a = x.value(point), b = y.value(point);
            if (op == '%')
              return (a % base + base) % base;
            return op == '*' ? a * b : a + (op == '+' ? b : -b);
          }};
}

Formula randomCondition(std::mt19937 &random) {
  const Formula x = randomNumber(random, 2);
  const unsigned choice = random() % 8;
  if (choice == 7) {
    const Formula p = randomCondition(random), q = randomCondition(random);
    return {"not (" + p.text + ") or " + q.text, [=](const Point &point) {
              return !p.value(point) || q.value(point);
            }};
  }
  const int64_t limit = int64_t(random() % 12) - 2;
  const char *signs[] = {"<", "<=", ">", ">=", "!=", "==", "=="};
  // A division keeps Z3 from using bit vectors.
  const char *scale = random() % 3 == 0 ? "/4*4" : "";
  return {x.text + scale + signs[choice] + std::to_string(limit),
          [=](const Point &point) {
            const int64_t a = x.value(point);
            const bool answers[] = {(a < limit), a <= limit, (a > limit),
                                    a >= limit,  a != limit, a == limit};
            return answers[std::min(choice, 5U)];
          }};
}

/// Z3 must refute exactly the boxes that hold none of `points`.
void expectSolverAgrees(const Sweep &sweep, const std::vector<Point> &points,
                        std::mt19937 &random) {
  Solver solver(sweep);
  std::vector<unsigned> all(sweep.conditions.size());
  std::iota(all.begin(), all.end(), 0);
  for (int trial = 0; trial < 8; ++trial) {
    Box box(sweep.axes.size());
    for (Span &span : box) {
      span.first = random() % 9;
      span.last = span.first + random() % 2;
    }
    const bool isEmpty = llvm::none_of(points, [&](const Point &point) {
      return llvm::all_of_zip(point, box, [](uint32_t place, Span span) {
        return span.first <= place && place <= span.last;
      });
    });
    EXPECT_EQ(solver.refute(box, all).has_value(), isEmpty);
  }
}

TEST(Space, EqualsBruteForce) {
  std::string vary = "vary:\n";
  for (const char *key : {"a", "b", "c", "d"})
    vary += std::string("  ") + key + ": [-2, 5, 0, 7, 2, 9, 4, -1, 6, 1]\n";
  unsigned empty = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    std::vector<Formula> conditions;
    std::string require = "require:\n";
    for (unsigned count = 1 + seed % 4; count > 0; --count)
      require +=
          "  - " + conditions.emplace_back(randomCondition(random)).text + "\n";
    SCOPED_TRACE(require);
    const Sweep sweep = chips(vary + require);
    std::vector<Point> expected;
    for (uint32_t n = 0; n < 10'000; ++n) {
      const Point point{n / 1000, n / 100 % 10, n / 10 % 10, n % 10};
      const bool meets = llvm::all_of(
          conditions, [&](const Formula &x) { return x.value(point) != 0; });
      ASSERT_EQ(meetsConditions(sweep, point), meets);
      if (meets)
        expected.push_back(point);
    }
    expectSolverAgrees(sweep, expected, random);
    if (expected.empty()) {
      ++empty;
      EXPECT_THAT(failure(listPoints(sweep)), HasSubstr("no point meets"));
      continue;
    }
    EXPECT_EQ(valueOf(listPoints(sweep)), expected);
    const std::vector<Point> sample = valueOf(samplePoints(sweep, 50, seed));
    const std::set<Point> distinct(sample.begin(), sample.end());
    EXPECT_EQ(distinct.size(), std::min<size_t>(50, expected.size()));
    EXPECT_TRUE(std::ranges::includes(expected, distinct));
  }
  EXPECT_GT(empty, 0U);
}

/// Twelve keys, each of the ten digits.
Sweep digits(const std::string &require) {
  std::string vary = "vary:\n";
  for (char key = 'a'; key <= 'l'; ++key)
    vary += std::string("  ") + key + ": {from: 0, to: 9}\n";
  return chips(vary + "require:\n" + require);
}

TEST(Space, FindsFewPointsAmongMany) {
  // Five stars and eleven bars make C(16, 5) arrangements.
  EXPECT_EQ(
      valueOf(listPoints(digits("- a+b+c+d+e+f+g+h+i+j+k+l == 5"))).size(),
      4368U);
  // Intervals say nothing of a remainder, so this needs Z3. The sum is 0, or
  // 107 in 12 ways.
  const Sweep sweep = digits("- (a+b+c+d+e+f+g+h+i+j+k+l+107) % 107 == 0");
  EXPECT_EQ(valueOf(listPoints(sweep)).size(), 13U);
  EXPECT_EQ(valueOf(samplePoints(sweep, 20, 1)).size(), 13U);
}

TEST(Space, NamesOnlyTheConditionsThatConflict) {
  const std::string error =
      failure(listPoints(digits("- a + b < 15\n"
                                "- (a+b+c+d+e+f+g+h+i+j+k+l) % 2 == 1\n"
                                "- c != 3\n"
                                "- (a+b+c+d+e+f) % 2 == (g+h+i+j+k+l) % 2\n")));
  EXPECT_THAT(error, HasSubstr("s.yaml:18:3: error: no point meets '(a+b"));
  EXPECT_THAT(error, HasSubstr("s.yaml:20:3: note: it conflicts with"));
  EXPECT_THAT(error, testing::Not(testing::AnyOf(HasSubstr("s.yaml:17:"),
                                                 HasSubstr("s.yaml:19:"))));
}

TEST(Space, SamplesWhatItCannotList) {
  const Sweep sweep = digits("- a < b");
  EXPECT_THAT(failure(listPoints(sweep)), HasSubstr("more than 1000000"));
  const std::vector<Point> sample = valueOf(samplePoints(sweep, 30, 7));
  EXPECT_EQ(sample, valueOf(samplePoints(sweep, 30, 7)));
  EXPECT_NE(sample, valueOf(samplePoints(sweep, 30, 8)));
}

TEST(Space, BindsConditionsOnceAllIsSpeltOut) {
  Sweep sweep = valueOf(read(R"(
scenario: T3.1
vary: {train.tp: all, train.sharding: all}
require: [train.tp == 2 * 2, train.sharding != zero3]
)"));
  sweep.axes[0].values = valueOf(parseYaml("[2, 4]", "")).children;
  sweep.axes[1].values = valueOf(parseYaml("[zero3, none]", "")).children;
  ASSERT_EQ(failure(bindConditions(sweep)), "");
  EXPECT_THAT(valueOf(listPoints(sweep)), ElementsAre(Point{1, 1}));
}

TEST(Space, FindsAPointHoweverItIsSpelt) {
  const Sweep sweep = chips("vary: {size: [1 KiB, 1 MiB], shape: [[1, 2], 3]}");
  EXPECT_EQ(valueOf(findPoint(sweep, Texts{"shape=[1,2]", "Size=1024KiB"})),
            (Point{1, 0}));
  EXPECT_THAT(failure(findPoint(sweep, Texts{"size=2KiB"})),
              HasSubstr("it takes 1 KiB, 1 MiB"));
}

TEST(Result, ReadsBackExactly) {
  const Result result{
      Result::Skipped,
      llvm::json::Object{{"a", 0.1 + 0.2}, {"b", (int64_t(1) << 60) + 1}},
      "why"};
  const Result copy = valueOf(
      llvm::json::parse<Result>(llvm::formatv("{0}", toJSON(result)).str()));
  EXPECT_EQ(copy.status, Result::Skipped);
  EXPECT_EQ(copy.figures.getNumber("a"), 0.1 + 0.2);
  EXPECT_EQ(copy.figures.getInteger("b"), (int64_t(1) << 60) + 1);
  EXPECT_EQ(copy.reason, "why");
}

TEST(Result, SuggestsFigures) {
  const llvm::json::Object figures = object(R"({"total": {"latency_s": 1},
      "serve": {"output_tokens_per_s": 2, "ttft_s": {"p99": 3}, "x": null}})");
  const auto check = [&](const std::string &goal) {
    return failure(
        checkFigureNames(chips("vary: {k: 1}\nminimize: " + goal), figures));
  };
  EXPECT_EQ(check("[ttft_s.p99, serve.ttft_s.p99, Latency_s, x.low]"), "");
  EXPECT_THAT(check("latency"), HasSubstr("did you mean 'latency_s'?"));
  EXPECT_THAT(check("ttft_s"), HasSubstr("did you mean 'ttft_s.p99'?"));
  EXPECT_THAT(check("tokens_per_s"), HasSubstr("'output_tokens_per_s'?"));
}

TEST(Result, ListsWhatIsUnmet) {
  const Sweep sweep = valueOf(read(R"(
arch: simba
workloads: [{file: v1.5.onnx, require: latency_s < 2}]
vary: {k: 1}
require: power_w <= 2 W
minimize: workloads.v1.5.latency_s
)"));
  EXPECT_THAT(unmetRequirements(sweep, object(R"({
      "total": {"power_w": 2, "fits": true, "busy": 1},
      "workloads": [{"name": "v1.5", "latency_s": 1}]})")),
              IsEmpty());
  EXPECT_THAT(unmetRequirements(sweep, object(R"({
      "total": {"power_w": null, "fits": false, "busy": 1.5},
      "workloads": [{"name": "v1.5", "latency_s": 2}]})")),
              ElementsAre(HasSubstr("fit"), HasSubstr("rates"),
                          "power_w <= 2 W (it is unknown)",
                          "v1.5: latency_s < 2 (it is 2 s)"));
}

TEST(Result, IsHopelessOnlyByProof) {
  const auto hopeless = [](const std::string &aims, const std::string &total,
                           const std::vector<Score> &front = {}) {
    return isHopeless(chips("vary: {k: 1}\n" + aims),
                      object("{\"total\": {" + total + "}}"), front);
  };
  const std::string costs = R"("latency_s": 2, "energy_j": 3, "area_mm2": 5)";
  EXPECT_TRUE(hopeless("", costs, {{2, 2.5}}));
  EXPECT_FALSE(hopeless("", costs, {{2, 3}, {1, 4}}));
  EXPECT_FALSE(hopeless("", R"("latency_s": 2)", {{1, 1}}));
  EXPECT_FALSE(hopeless("maximize: latency_s", costs, {{-9}}));
  EXPECT_TRUE(hopeless("require: latency_s < 2", costs));
  EXPECT_FALSE(hopeless("require: latency_s >= 9", costs));
  EXPECT_TRUE(hopeless("require: area_mm2 >= 9", costs));
  EXPECT_TRUE(hopeless("", R"("fits": false)"));
  const std::string rate = R"("tokens_per_s": 10)";
  EXPECT_TRUE(hopeless("maximize: tokens_per_s", rate, {{-11}}));
  EXPECT_FALSE(hopeless("maximize: tokens_per_s", rate, {{-10}}));
  EXPECT_TRUE(hopeless("require: tokens_per_s >= 20/s", rate));
  EXPECT_FALSE(hopeless("require: tokens_per_s <= 5", rate));
}

} // namespace
} // namespace perf::explore
