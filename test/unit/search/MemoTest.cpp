// Searches through a memo against the same searches without one.

#include "arch-specs/SpecReader.h"
#include "mapper/AcceleratorDevice.h"
#include "mapper/memo/SearchMemo.h"
#include "test/unit/search/Samples.h"
#include "test/unit/support/Failure.h"

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace perf {
namespace {

struct Question {
  Problem problem = matmulProblem(16, 16, 16);
  Accelerator arch = valueOf(parseAccelerator(
      "{format: 1, leakage: 0 W, hierarchy: [{memory: dram}, {memory: buffer, "
      "size: 256 B}, {array: pes, shape: 4}, {compute: mac, type: i8}]}",
      "npu.yaml"));
  SearchOptions options;

  Memory &memory(unsigned stage) {
    return std::get<Memory>(arch.stages[stage]);
  }
};

/// Checks the answer against a plain search, and says if it was recalled.
bool ask(SearchMemo &memo, Question question) {
  auto &[problem, arch, options] = question;
  uint64_t plainWork = 0, work = 0;
  options.workDone = &plainWork;
  llvm::Expected<SearchResult> plain = findBestMapping(problem, arch, options);
  options.workDone = &work;
  const uint64_t before = memo.hits();
  auto found = memo.find(SearchKind::Best, problem, arch, options);
  EXPECT_EQ(work, plainWork);
  if (plain && found) {
    const auto figures = [](const SearchResult &result) {
      return std::tuple(result.cost.energy.value, result.cost.cycles,
                        result.searchEnergy.value, result.optimal, result.gap);
    };
    EXPECT_TRUE(found->front().mapping == plain->mapping);
    EXPECT_EQ(figures(found->front()), figures(*plain));
  } else {
    EXPECT_EQ(llvm::toString(found.takeError()),
              llvm::toString(plain.takeError()));
  }
  return memo.hits() > before;
}

using Change = void (*)(Question &);

TEST(Memo, SharesAcrossWhatTheSearchCannotSee) {
  SearchMemo memo;
  EXPECT_FALSE(ask(memo, {}));
  for (const Change change : std::initializer_list<Change>{
           [](Question &q) { q.problem.name = q.memory(1).name = "other"; },
           [](Question &q) { q.memory(1).area = SquareMm(7); },
           [](Question &q) { q.memory(0).capacityBits = 8; },
           [](Question &q) { q.arch.vector.lanes = 99; },
           [](Question &q) { q.arch.clock = Hertz(3e9); }}) {
    Question question;
    change(question);
    EXPECT_TRUE(ask(memo, question));
  }
}

TEST(Memo, TellsApartWhatItCan) {
  SearchMemo memo;
  ask(memo, {});
  for (const Change change : std::initializer_list<Change>{
           [](Question &q) { q.problem.dims[0].size = 8; },
           [](Question &q) { q.memory(1).capacityBits = 512; },
           [](Question &q) { q.memory(0).readEnergyPerBit = picojoules(99); },
           [](Question &q) { q.memory(1).sharedRate = 1; },
           [](Question &q) { q.arch.leakage = Watts(1); },
           [](Question &q) {
             q.arch.leakage = Watts(1);
             q.arch.clock = Hertz(3e9);
           },
           [](Question &q) {
             q.arch.constraints.push_back({1, KeepRule{WeightSlot, false}});
           },
           [](Question &q) { q.options.objective = Objective::Latency; },
           [](Question &q) { q.options.workLimit = 1000; },
           [](Question &q) { q.options.maxLatency = Seconds(1); },
           [](Question &q) { q.options.shouldStop = [] { return false; }; }}) {
    Question question;
    change(question);
    EXPECT_FALSE(ask(memo, question));
  }
}

TEST(Memo, GivesEachFailureItsOwnNames) {
  SearchMemo memo;
  Question question;
  question.options.maxLatency = Seconds(1e-9);
  for (const char *name : {"first", "second"}) {
    question.problem.name = name;
    EXPECT_FALSE(ask(memo, question));
  }
}

TEST(Memo, SharesCapacitiesThatNoTileCanFill) {
  unsigned recalled = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Sampler sampler(seed);
    Question question{sampler.problem(8), sampler.accelerator(4)};
    if (sampler.oneIn(3))
      sampler.addConstraints(question.problem, question.arch);
    else if (sampler.oneIn(3))
      sampler.addSparsity(question.problem, question.arch, sampler.oneIn(2));
    const char *spaces[] = {"perfect", "default", "padded,double-buffering"};
    question.options = {.mapspace = valueOf(Mapspace::parse(spaces[seed % 3])),
                        .workLimit = 50'000,
                        .explainsFailure = false};
    SearchMemo memo;
    for (int64_t bits = 1 << 16; bits >= 64; bits = bits * 2 / 3) {
      for (Stage &stage : question.arch.stages)
        if (auto *memory = std::get_if<Memory>(&stage))
          memory->capacityBits = bits;
      recalled += ask(memo, question) ? 1 : 0;
    }
  }
  EXPECT_GT(recalled, 200U);
}

TEST(Memo, ForgetsWhatIsLongestUnused) {
  SearchMemo memo(8 * sizeof(SearchResult));
  const auto numbered = [](uint64_t number) {
    return Question{.options = {.workLimit = 10'000 + number}};
  };
  ask(memo, numbered(0));
  for (uint64_t number = 1; number <= 8; ++number) {
    ask(memo, numbered(number));
    EXPECT_TRUE(ask(memo, numbered(0)));
  }
  EXPECT_FALSE(ask(memo, numbered(1)));
}

TEST(Memo, SearchesOnceForManyThreads) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                  8);
  const Question question;
  const std::shared_ptr<SearchMemo> memo = SearchMemo::share();
  tbb::task_arena(8).execute([&] {
    tbb::parallel_for(0, 64, [&](int index) {
      valueOf(
          searchOrRecall(index % 2 ? SearchKind::Best : SearchKind::Frontier,
                         question.problem, question.arch, question.options));
    });
  });
  EXPECT_EQ(memo->hits(), 62U);
}

TEST(Memo, ServesDevicesWhileItIsHeld) {
  const Question question;
  const auto &[input, weight, output] = question.problem.index;
  const GraphOp op{.kernel =
                       LoopNest{question.problem.dims,
                                {{input}, {weight, {}, TensorKind::Parameter}},
                                {{output}},
                                {.macs = 1}}};
  for (int round = 0; round < 2; ++round) {
    const std::shared_ptr<SearchMemo> memo = SearchMemo::share();
    for (const uint64_t hits : {0, 1}) {
      valueOf(AcceleratorDevice(question.arch).plan(op));
      EXPECT_EQ(memo->hits(), hits);
    }
  }
}

} // namespace
} // namespace perf
