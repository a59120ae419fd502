// Reads the entries of `require`.

#ifndef PERF_EXPLORE_SWEEP_REQUIRE_H
#define PERF_EXPLORE_SWEEP_REQUIRE_H

#include "explore/Sweep.h"

namespace perf::explore {

inline constexpr size_t mostRequirements = 256;

/// Adds the conditions in `list` to `sweep`, and the limits on figures to
/// `requirements`. A list that is a workload's may hold no condition.
llvm::Error readRequire(const YamlNode &list, Sweep &sweep,
                        std::vector<Requirement> &requirements);

/// `text` as the report spells it, if it has the form of a figure's name.
std::optional<std::string> readFigureName(llvm::StringRef text);

/// Reads "30", "30/s", "30 frames/s", "30 fps" or "30 Hz".
std::optional<double> readRate(llvm::StringRef text);

} // namespace perf::explore

#endif // PERF_EXPLORE_SWEEP_REQUIRE_H
