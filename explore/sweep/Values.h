// The values that a key takes.

#ifndef PERF_EXPLORE_SWEEP_VALUES_H
#define PERF_EXPLORE_SWEEP_VALUES_H

#include "explore/Sweep.h"

namespace perf::explore {

inline constexpr size_t mostAxes = 64, mostValues = 4096;

/// A number, with sizes in bytes and other measures as in a `Reading`.
struct Amount {
  double value = 0;
  std::optional<Measure> measure;
};

/// A finite number, with a unit or without.
std::optional<Amount> readAmount(llvm::StringRef text);

/// `number` to 15 digits, which drops the error of binary arithmetic.
double tidyNumber(double number);

/// `key` as `--set` takes it: "pes.shape[0]" is "pes.shape.0".
std::string dottedKey(llvm::StringRef key);

/// Whether two values are the same, however their words and units are spelt.
bool sameValue(const YamlNode &a, const YamlNode &b);

/// Reads one entry of `vary`.
llvm::Expected<Axis> readAxis(const YamlNode &entry);

} // namespace perf::explore

#endif // PERF_EXPLORE_SWEEP_VALUES_H
