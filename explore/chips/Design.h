// What a point of a sweep of chips stands for.

#ifndef PERF_EXPLORE_CHIPS_DESIGN_H
#define PERF_EXPLORE_CHIPS_DESIGN_H

#include "explore/Space.h"
#include "passes/estimate/LoadGraph.h"

#include <map>
#include <mutex>

namespace perf::explore {

struct DesignWorkload {
  /// With the point's values.
  SweptWorkload swept;
  /// Its graph is ready to be planned on the design's hardware.
  std::shared_ptr<const Lowered> lowered;
};

struct Design {
  Setup setup;
  std::vector<DesignWorkload> workloads;

  /// With the formats that the workload gives to its own tensors.
  Setup setupFor(size_t workload) const;
  Watts idlePower() const;
};

/// Every method may be called from several threads at once.
class Designs {
public:
  explicit Designs(const Sweep &sweep) : sweep(sweep) {}

  /// Reads the hardware, and each workload that has not yet been read with
  /// these options.
  llvm::Expected<Design> at(const Point &point) const;

  /// Fails, at its place in the sweep, on an input or a value that is wrong
  /// alone, and beside the first and the last of the other values too.
  llvm::Error check() const;

private:
  /// For each axis its value, or null to leave that key as it is.
  using Values = std::vector<const YamlNode *>;

  llvm::Expected<Design> read(const Values &values) const;
  llvm::Expected<std::shared_ptr<const Lowered>>
  load(const SweptWorkload &workload, const Setup &setup) const;
  llvm::Error checkValue(size_t axis, const YamlNode &value) const;

  const Sweep &sweep;
  mutable std::mutex mutex;
  mutable std::map<std::string, std::shared_ptr<const Lowered>> loaded;
};

/// The arguments that make `perf-opt` read `workload`.
std::vector<std::string> argumentsOf(const SweptWorkload &workload);
/// Its flags for `settings`, but for the spec and its overrides.
std::vector<std::string> flagsOf(const Settings &settings);

} // namespace perf::explore

#endif // PERF_EXPLORE_CHIPS_DESIGN_H
