// One input of a fuzzer: files and flags in one text. See docs/testing.md.

#ifndef PERF_TEST_FUZZ_BUNDLE_H
#define PERF_TEST_FUZZ_BUNDLE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace perf::fuzz {

struct Part {
  std::string name, bytes;
};

/// Each part follows a line "#--- NAME", and ends before a line break. All are
/// files but for `flags`, whose lines are FLAG=VALUE.
struct Bundle {
  std::vector<Part> parts;

  /// None unless it starts with a part, and every name is of a file below the
  /// working folder.
  static std::optional<Bundle> parse(llvm::StringRef bytes);
  std::string str() const;

  /// The first part.
  const std::string &path() const { return parts.front().name; }
  /// The values of a flag, in order.
  std::vector<std::string> all(llvm::StringRef flag) const;
  /// Empty if it is not given.
  std::string last(llvm::StringRef flag) const;
};

} // namespace perf::fuzz

#endif // PERF_TEST_FUZZ_BUNDLE_H
