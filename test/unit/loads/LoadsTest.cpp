#include "formats/requests/RequestTrace.h"
#include "test/unit/support/Failure.h"
#include "workloads/scenario/LoadBlock.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"

#include <gtest/gtest.h>

#include <cmath>

using namespace perf;
using namespace perf::serving;

static llvm::Expected<LoadSpec> specOf(const std::string &keys,
                                       size_t models = 1) {
  YamlNode root = valueOf(parseYaml("{" + keys + "}", "s.yaml"));
  if (llvm::Error error = checkValues(root, scenario::loadKeys(), "'load'"))
    return error;
  return scenario::readLoadSpec(scenario::Values(&root), models);
}

/// Enough requests for a mean to be within 1%.
static Load sample(const std::string &keys, const std::string &input = "100",
                   size_t models = 1) {
  return generateLoad(valueOf(specOf("requests: 200000, output_tokens: 5, "
                                     "input_tokens: " +
                                         input + ", " + keys,
                                     models)),
                      1);
}

template <typename Measure>
static void expectMoments(const Load &load, Measure measure, double mean,
                          double deviation) {
  double sum = 0, squares = 0;
  for (size_t index = 1; index < load.requests.size(); ++index) {
    const double value =
        measure(load.requests[index], load.requests[index - 1]);
    sum += value;
    squares += value * value;
  }
  const auto count = double(load.requests.size() - 1);
  EXPECT_NEAR(sum / count, mean, 1e-9 + 4 * deviation / std::sqrt(count));
  EXPECT_NEAR(std::sqrt(std::abs(squares - sum * sum / count) / count),
              deviation, 1e-6 + 0.03 * deviation);
}

template <typename Test> static double shareOf(const Load &load, Test test) {
  return double(llvm::count_if(load.requests, test)) /
         double(load.requests.size());
}

static std::vector<double> arrivalsOf(const Load &load) {
  std::vector<double> times;
  times.reserve(load.requests.size());
  for (const Request &request : load.requests)
    times.push_back(request.arrival.value);
  return times;
}

static llvm::Expected<Load> azure(const std::string &first,
                                  const std::string &second,
                                  const RequestTraceOptions &options = {}) {
  return parseRequestTrace("TIMESTAMP;ContextTokens;GeneratedTokens\n" + first +
                               ";10;2\n" + second + ";30;4\n",
                           "t.csv", options);
}

#define EXPECT_FAILS(result, text)                                             \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, failure(result))

TEST(Generate, GapsHaveTheirMoments) {
  const auto gap = [](const Request &request, const Request &before) {
    return (request.arrival - before.arrival).value;
  };
  expectMoments(sample("rate: 4"), gap, 0.25, 0.25);
  expectMoments(sample("rate: 4, burstiness: 3"), gap, 0.25, 0.75);
  expectMoments(sample("rate: 4, burstiness: 0.5"), gap, 0.25, 0.125);
  expectMoments(sample("rate: 4, arrivals: even"), gap, 0.25, 0);
  expectMoments(sample("arrivals: offline"), gap, 0, 0);
  EXPECT_EQ(sample("concurrency: 7").concurrency, 7);
}

TEST(Generate, LengthsHaveTheirMoments) {
  const auto expect = [](const char *input, double mean, double deviation) {
    SCOPED_TRACE(input);
    expectMoments(
        sample("rate: 1", input),
        [](const Request &each, const Request &) { return each.inputTokens; },
        mean, deviation);
  };
  expect("77", 77, 0);
  expect("{min: 3, max: 5}", 4, std::sqrt(2.0 / 3));
  expect("{mean: 500, deviation: 400}", 500, 400);
  expect("{mean: 500, deviation: 50, distribution: normal}", 500, 50);
  expect("{mean: 500, distribution: exponential}", 500, 500);
  // 10 is twice as likely as 11.
  expect("{min: 10, max: 11, skew: 1}", 31.0 / 3, std::sqrt(2.0) / 3);
}

TEST(Generate, RequestsShareByWeight) {
  const Load load = sample("prefixes: {count: 4, tokens: 60, hit_rate: 0.8}, "
                           "adapters: {count: 3, skew: 1, share: 0.5}, "
                           "model_shares: [3, 0, 1]",
                           "100", 3);
  EXPECT_NEAR(shareOf(load,
                      [&](const Request &each) {
                        const Segment &first = load.segments[each.firstSegment];
                        return each.segments == 1 && first.id == 2 &&
                               first.tokens == 60;
                      }),
              0.2, 0.005);
  EXPECT_NEAR(shareOf(load, [](auto &each) { return each.adapter == 1; }),
              0.5 * 6 / 11, 0.005);
  EXPECT_NEAR(shareOf(load, [](auto &each) { return each.model == 2; }), 0.25,
              0.005);
  EXPECT_EQ(shareOf(load, [](auto &each) { return each.model == 1; }), 0);
}

TEST(Generate, AnotherRateOnlyScalesTime) {
  const LoadSpec spec = valueOf(specOf(
      "rate: 2, burstiness: 2, input_tokens: {max: 99}, output_tokens: 1"));
  const Load slow = generateLoad(spec, 5),
             fast = generateLoad(spec, 5, Hertz(8));
  for (const auto [a, b] : llvm::zip_equal(slow.requests, fast.requests)) {
    EXPECT_EQ(a.arrival, 4 * b.arrival);
    EXPECT_EQ(a.inputTokens, b.inputTokens);
  }
  EXPECT_NE(arrivalsOf(slow), arrivalsOf(generateLoad(spec, 6)));

  LoadSpec replay{.arrivals = Arrivals::Trace, .requests = 2};
  replay.trace = std::make_shared<Load>(
      valueOf(azure("2023-11-16 00:00:00", "2023-11-16 00:00:04")));
  EXPECT_EQ(arrivalsOf(generateLoad(replay, 1, Hertz(2))),
            (std::vector{0.0, 0.5}));
}

TEST(LoadBlock, RefusesContradictions) {
  const std::string lengths = "input_tokens: 9, output_tokens: 9, ";
  EXPECT_FAILS(specOf("rate: 1"), "needs 'input_tokens'");
  EXPECT_FAILS(specOf(lengths + "burstiness: 2"), "needs 'rate'");
  EXPECT_FAILS(specOf(lengths + "rate: 1, concurrency: 2"),
               "no use for 'rate'");
  EXPECT_FAILS(specOf(lengths + "trace: t.csv"), "no use for 'input_tokens'");
  EXPECT_FAILS(specOf(lengths + "prefixes: {tokens: 10}"), "no prompt is this");
  EXPECT_FAILS(specOf(lengths + "model_shares: [1, 2]"), "1, not 2");
  EXPECT_FAILS(specOf("input_tokens: {min: 5, max: 4}, output_tokens: 1"),
               "'min' is above 'max'");
  EXPECT_FAILS(specOf("trace: absent.csv"), "absent.csv: cannot read");
}

TEST(RequestTrace, ReadsEverySpellingOfATime) {
  for (const char *later :
       {"2023-11-16 18:17:04.5000000", "2023-11-16T18:17:04.5Z",
        "2023-11-16T19:47:04,5+01:30", "2023-11-16 10:17:04.5 -0800",
        "2023/11/16 18:17:04.5", "11/16/2023 6:17:04.5 PM",
        "16/11/23 18:17:04.5", "16.11.2023 18:17:04.5", "20231116T181704.5Z",
        "16-Nov-2023 18:17:04.5", "November 16, 2023 6:17:04.5 pm",
        "Thu, 16 Nov 2023 18:17:04.5 GMT"}) {
    const Load load = valueOf(azure(later, "2023-11-16T18:17:03Z"));
    EXPECT_EQ(arrivalsOf(load), (std::vector{0.0, 1.5})) << later;
    EXPECT_EQ(load.requests[0].inputTokens, 30);
  }
  for (const auto &[first, second] :
       {std::pair("1700158623", "1700158624.5"),
        {"1700158623000", "1700158624500"},
        {"1700158623000000000", "1700158624500000000"},
        {"45246,5", "45246,50001736111"},
        {"01/02/2024 0:00:00", "01/02/2024 0:00:01.5"},
        {"12/02/2024 23:59:59", "13/02/2024 0:00:00.5"}})
    EXPECT_NEAR(arrivalsOf(valueOf(azure(first, second)))[1], 1.5, 1e-5)
        << first;
}

TEST(RequestTrace, RefusesAmbiguousTimes) {
  const std::string first = "01/02/2024 0:00:00", second = "02/02/2024 0:00:00";
  EXPECT_FAILS(azure(first, second), "t.csv:3:1: error: '02/02/2024 0:00:00' "
                                     "may have the day or the month first");
  EXPECT_EQ(arrivalsOf(valueOf(azure(first, second, {true})))[1], 86'400);
  EXPECT_EQ(arrivalsOf(valueOf(azure(first, second, {false})))[1], 31 * 86'400);
  EXPECT_FAILS(azure("0", "20"), "'time_unit: 1 s'");
  EXPECT_EQ(arrivalsOf(valueOf(azure("0", "20", {{}, Seconds(1e-3)})))[1],
            0.02);
  EXPECT_FAILS(azure("13/01/2024 0:00:00", "01/14/2024 0:00:00"),
               "some dates have the day first");
  EXPECT_FAILS(azure(first, "2024-01-02 0:00:00+02"), "offset from UTC");
  EXPECT_FAILS(azure("11/16/2023 18:17", "11/16/2023 18:18"), "no seconds");
}

TEST(RequestTrace, NamesABadRow) {
  EXPECT_FAILS(azure("1700158623", "17:04.0"), "t.csv:3:1: error: expected a");
  EXPECT_FAILS(azure("2023-02-30 1:00:00", "0"), "t.csv:2:1: error: there is");
  EXPECT_FAILS(azure("2023-02-03 1:00:00", "0"), "both dates and numbers");
  const std::string vidur = "arrived_at,num_prefill_tokens,num_decode_tokens\n";
  EXPECT_FAILS(parseRequestTrace(vidur + "0,5,5\n1,5,0\n", "t"), "t:3:5:");
  EXPECT_FAILS(parseRequestTrace("# A\n{}\n", "t"), "t:1:1: error: bad JSON");
  EXPECT_FAILS(parseRequestTrace(vidur, "t"), "no requests");
  EXPECT_FAILS(parseRequestTrace("a,b\n1,2\n", "t"), "not a trace");
  const std::string line = R"({"timestamp": 0, "input_length": 9, )";
  EXPECT_FAILS(parseRequestTrace("\n" + line + R"("x": 1})", "t"),
               "t:2:1: error: expected a whole number");
  EXPECT_FAILS(parseRequestTrace(
                   line + R"("output_length": 1, "hash_ids": [1, 2]})", "t"),
               "2 hashes are too many");
}

TEST(RequestTrace, HashesBecomeSegments) {
  const Load load = valueOf(parseRequestTrace(
      R"({"timestamp": 1500, "input_length": 600, "output_length": 1, "hash_ids": [7, "8"]}
         {"timestamp": 0, "input_length": 20, "output_length": 2})",
      "t"));
  EXPECT_EQ(arrivalsOf(load), (std::vector{0.0, 1.5}));
  EXPECT_EQ(load.requests[0].segments, 0U);
  ASSERT_EQ(load.requests[1].segments, 2U);
  EXPECT_EQ(load.segments[1].id, 8U);
  EXPECT_EQ(load.segments[1].tokens, 600 - 512);
}

TEST(Reference, TracesAreReadAsTheyCome) {
  const std::string folder = PERF_REFERENCE_DIR "/system/";
  if (!llvm::sys::fs::exists(folder))
    GTEST_SKIP() << "there is no " << folder;
  const auto read = [&](const char *name) {
    return valueOf(readRequestTrace(folder + name));
  };
  const Load mooncake = read("traces/mooncake_conversation.jsonl");
  llvm::DenseSet<uint64_t> seen;
  int64_t input = 0, reusable = 0;
  for (const Request &request : mooncake.requests) {
    input += request.inputTokens;
    for (const Segment &segment :
         llvm::ArrayRef(mooncake.segments)
             .slice(request.firstSegment, request.segments))
      reusable += seen.insert(segment.id).second ? 0 : segment.tokens;
  }
  EXPECT_EQ(input, 40'550'180);
  EXPECT_EQ(reusable, 12'964'863);

  // Vidur's trace is the start of Azure's, in another format.
  const Load dated = read("traces/azure_2023_code.csv"),
             vidur = read("traces/vidur_splitwise_code.csv");
  for (const auto [a, b] : llvm::zip(dated.requests, vidur.requests)) {
    ASSERT_NEAR(a.arrival.value, b.arrival.value, 1e-6);
    ASSERT_EQ(a.inputTokens, b.inputTokens);
    ASSERT_EQ(a.outputTokens, b.outputTokens);
  }
  const Load log = read("request_logs/rtx4090_Llama-3-8B.csv");
  ASSERT_EQ(log.requests.size(), 300U);
  EXPECT_EQ(log.requests[1].arrival, Seconds(0.386902));
}
