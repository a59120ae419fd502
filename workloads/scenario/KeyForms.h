// Short forms for the rows of a table of keys.

#ifndef PERF_WORKLOADS_SCENARIO_KEYFORMS_H
#define PERF_WORKLOADS_SCENARIO_KEYFORMS_H

#include "workloads/scenario/Keys.h"

namespace perf::scenario {

constexpr Key choiceKey(llvm::StringRef name, llvm::StringRef help,
                        llvm::ArrayRef<llvm::StringRef> choices) {
  return {name, Key::Choice, help, 0, 0, choices};
}

constexpr Key groupKey(llvm::StringRef name, llvm::StringRef help,
                       llvm::ArrayRef<Key> members, bool abbreviates = false) {
  return {name, Key::Group, help, 0, 0, {}, members, abbreviates};
}

} // namespace perf::scenario

#endif // PERF_WORKLOADS_SCENARIO_KEYFORMS_H
