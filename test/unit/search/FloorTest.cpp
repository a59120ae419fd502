// The floor of a contraction's cost against the true cost of real mappings.

#include "mapper/floor/Floor.h"
#include "mapper/Search.h"
#include "test/unit/search/Samples.h"

#include <gtest/gtest.h>

namespace perf {
namespace {

/// Holds the floor under the true cost of the best mappings for each objective.
void checkSeeds(llvm::StringRef name, unsigned first, unsigned cases) {
  SearchOptions options{.mapspace = llvm::cantFail(Mapspace::parse(name)),
                        .workLimit = 200'000,
                        .explainsFailure = false};
  FloorTables shared;
  unsigned mapped = 0, close = 0;
  for (unsigned seed = first; seed < first + cases; ++seed) {
    SCOPED_TRACE(seed);
    Sampler sampler(seed);
    Problem problem = sampler.problem(10);
    Accelerator arch = sampler.accelerator(5);
    if (sampler.oneIn(2))
      sampler.addNetworks(arch);
    if (sampler.oneIn(3))
      sampler.addConstraints(problem, arch);
    else if (sampler.oneIn(4))
      sampler.addSparsity(problem, arch, sampler.oneIn(2));

    const CostFloor floor = floorOf(problem, arch, options.mapspace, shared);
    FloorTables fresh;
    const CostFloor again = floorOf(problem, arch, options.mapspace, fresh);
    EXPECT_EQ(floor.energy.value, again.energy.value);
    EXPECT_EQ(floor.cycles, again.cycles);

    for (const Objective objective : {Objective::Energy, Objective::Latency}) {
      options.objective = objective;
      const std::optional<SearchResult> best =
          llvm::expectedToOptional(findBestMapping(problem, arch, options));
      if (!best)
        break;
      EXPECT_LE(floor.energy.value, best->cost.energy.value);
      EXPECT_LE(floor.cycles, double(best->cost.cycles));
      ++mapped;
      close += objective == Objective::Energy
                   ? floor.energy > best->cost.energy * 0.7
                   : floor.cycles > double(best->cost.cycles) * 0.7;
    }
  }
  // A floor of 0 would be sound too.
  EXPECT_GT(mapped, cases);
  EXPECT_GT(close, mapped / 2);
}

TEST(Floor, HoldsInThePerfectSpace) { checkSeeds("perfect", 0, 400); }

TEST(Floor, HoldsInWiderSpaces) {
  checkSeeds("bypass,double-buffering", 1000, 100);
  checkSeeds("default", 2000, 100);
  checkSeeds("imperfect", 3000, 50);
}

} // namespace
} // namespace perf
