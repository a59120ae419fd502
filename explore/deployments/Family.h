// The scenarios of a sweep's points.

#ifndef PERF_EXPLORE_DEPLOYMENTS_FAMILY_H
#define PERF_EXPLORE_DEPLOYMENTS_FAMILY_H

#include "explore/Space.h"
#include "passes/system/Trial.h"

namespace perf::explore {

/// The dotted path of an axis in a scenario, as in "hardware.set.device.sms".
std::string keyPath(const Axis &axis);

/// Gives `scenario` a value of `axis`, with its paths made absolute.
llvm::Error setValue(scenario::Scenario &scenario, const Axis &axis,
                     const YamlNode &value);

/// Loads a checked scenario with any block.
llvm::Expected<systems::Trial> tryScenario(const scenario::Scenario &scenario,
                                           systems::Shelf &shelf);

/// Spells out each axis whose value is `all`, and adds the conditions that
/// leave only real layouts. Training with no axis gets all of a layout's. Keys
/// of `base` that would pin the layout are changed, and `assumptions` says so.
llvm::Error expandAll(Sweep &sweep, scenario::Scenario &base,
                      systems::Shelf &shelf,
                      std::vector<std::string> &assumptions);

} // namespace perf::explore

#endif // PERF_EXPLORE_DEPLOYMENTS_FAMILY_H
