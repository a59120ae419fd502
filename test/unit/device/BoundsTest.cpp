// Bounds on whole graphs against their totals.

#include "FusionTwin.h"

#include "explore/chips/Bounds.h"
#include "mapper/PlanGraph.h"
#include "mapper/fusion/FuseGraph.h"

#include <gtest/gtest.h>

namespace perf::explore {

static void expectNoHigher(const RunBound &low, const RunBound &high) {
  EXPECT_LE(low.latency.value, high.latency.value);
  EXPECT_LE(low.energy.value, high.energy.value);
}

static RunBound costOf(const Graph &graph, const Accelerator &arch,
                       const SearchOptions &options) {
  const Totals totals = totalsOf(graph, arch, options).value();
  return {totals.latency, totals.energy};
}

TEST(Bounds, RiseTowardsTheTotalsAndLeaveThemUnchanged) {
  const Bounds bounds;
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    auto [graph, arch] = randomChain(seed);
    const SearchOptions options{Objective(seed % 3), Mapspace()};
    const RunBound cost = costOf(graph, arch, options);
    const RunBound first = bounds.ofGraph(graph, arch, options);
    EXPECT_GT(first.energy.value, cost.energy.value / 4);

    const RunBound stopped =
        bounds.planUntil(graph, arch, options, [](auto &) { return true; })
            .value();
    EXPECT_EQ(stopped.energy.value, first.energy.value);
    RunBound last = first;
    EXPECT_FALSE(
        bounds.planUntil(graph, arch, options, [&](const RunBound &next) {
          expectNoHigher(std::exchange(last, next), next);
          return false;
        }));
    expectNoHigher(last, cost);
    const RunBound planned = costOf(graph, arch, options);
    EXPECT_EQ(planned.latency.value, cost.latency.value);
    EXPECT_EQ(planned.energy.value, cost.energy.value);
  }
}

TEST(Bounds, HoldUnderFusion) {
  const Bounds bounds;
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    auto [graph, arch] = randomChain(seed);
    const SearchOptions options{
        Objective(seed % 3), seed % 5 == 0 ? Mapspace::standard() : Mapspace()};
    const RunBound bound =
        bounds.underAnyFusion(graph, arch, options, /*isWarm=*/false);
    EXPECT_GT(bound.energy.value, 0);
    ASSERT_FALSE(planGraph(graph, AcceleratorDevice(arch, options)));
    expectNoHigher(bound, costOf(graph, arch, options));
    llvm::cantFail(fusion::fuseGraph(graph, arch, options, /*isWarm=*/false));
    const RunBound fused = costOf(graph, arch, options);
    expectNoHigher(bound, fused);
    expectNoHigher(bounds.ofGraph(graph, arch, options), fused);
  }
}

} // namespace perf::explore
