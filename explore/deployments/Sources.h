// The files that a scenario names.

#ifndef PERF_EXPLORE_DEPLOYMENTS_SOURCES_H
#define PERF_EXPLORE_DEPLOYMENTS_SOURCES_H

#include "support/Yaml.h"

#include "llvm/ADT/StringMap.h"

namespace perf::explore {

/// Makes absolute each path in `value`, which is that of the dotted `key` of a
/// scenario, or with no key all of one.
void anchorPaths(YamlNode &value, llvm::StringRef key = "");

/// Reads each file once.
class Digests {
public:
  /// Stands for a `value` whose paths are absolute, for those files' contents,
  /// and for the files that they name in turn. It depends on no folder's name.
  std::string of(YamlNode value);

private:
  void replacePaths(YamlNode &value);
  std::string ofFile(const std::string &file);
  void addNamed(const YamlNode &value, llvm::StringRef folder,
                std::string &digests);

  llvm::StringMap<std::string> files;
};

} // namespace perf::explore

#endif // PERF_EXPLORE_DEPLOYMENTS_SOURCES_H
