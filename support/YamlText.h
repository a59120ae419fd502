// YAML as text: a document's version, values on one line, and quoted strings.

#ifndef PERF_SUPPORT_YAMLTEXT_H
#define PERF_SUPPORT_YAMLTEXT_H

#include "support/Yaml.h"

namespace perf {

/// Fails unless `root` is a map with `format: <version>`. `what` names it, as
/// in "a spec". Call it before any other check, as another version may have
/// other keys.
llvm::Error checkFormat(const YamlNode &root, int64_t version,
                        const llvm::Twine &what);

/// Parses a value that has no file of its own, and puts all of it at `loc`.
llvm::Expected<YamlNode> parseYamlAt(llvm::StringRef text,
                                     const SourceLoc &loc);

/// `value` on one line. `scalar` writes each key and each scalar.
std::string flowText(const YamlNode &value,
                     llvm::function_ref<std::string(llvm::StringRef)> scalar);

/// `text` as a YAML string, in quotes.
std::string quotedText(llvm::StringRef text);

} // namespace perf

#endif // PERF_SUPPORT_YAMLTEXT_H
