// What the names in a condition stand for.

#ifndef PERF_EXPLORE_SWEEP_NAMES_H
#define PERF_EXPLORE_SWEEP_NAMES_H

#include "explore/Sweep.h"

namespace perf::explore {

inline constexpr size_t longestCondition = 1000;

/// What a key, or a part of its value, stands for.
struct Variable {
  /// None if it is set, and not varied.
  std::optional<unsigned> axis;
  /// Null where a value lacks the part.
  std::vector<YamlNode> values;
};

bool isNameLetter(char letter);

/// The name that starts `text`. It holds a '-' only if a key does.
llvm::StringRef nameAt(const Sweep &sweep, llvm::StringRef text);

/// None if `written` neither starts with a key of `sweep`, nor ends one.
std::optional<Variable> findVariable(const Sweep &sweep,
                                     llvm::StringRef written);

/// Whether any of its values has the part that was named.
bool isPresent(const Variable &variable);

/// Whether `text` names a key that `sweep` varies or sets.
bool namesKey(const Sweep &sweep, llvm::StringRef text);

} // namespace perf::explore

#endif // PERF_EXPLORE_SWEEP_NAMES_H
