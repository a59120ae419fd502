// Specs that extend one another, and what their readers share.

#ifndef PERF_ARCH_SPECS_SPECLAYERS_H
#define PERF_ARCH_SPECS_SPECLAYERS_H

#include "support/Yaml.h"

namespace perf {

/// A spec, those that it extends, and its overrides; the last takes precedence.
class Layers {
public:
  explicit Layers(llvm::ArrayRef<YamlNode> layers) : layers(layers) {}

  /// The value of `key` as of layer `last`; null if none states it.
  const YamlNode *find(llvm::StringRef key, size_t last = SIZE_MAX - 1) const;
  /// The spec that was named.
  const YamlNode &own() const { return layers.drop_back().back(); }
  /// Reads `name`, which is not inherited, and the sentences of `assumed`.
  llvm::Error readTitle(std::string &name,
                        std::vector<std::string> &assumptions) const;

  llvm::ArrayRef<YamlNode> layers;
};

/// Whether `describes` holds for the shipped spec or regular file of this name,
/// or for one that it extends. False for whatever cannot be read.
bool isOrExtends(llvm::StringRef nameOrFile,
                 llvm::function_ref<bool(const YamlNode &)> describes);

/// `spec` and those that it extends, the base first. `load` reads what an
/// `extends` names. Each has passed `check`, which may rewrite it. Fails on a
/// cycle, which it names.
llvm::Expected<std::vector<YamlNode>>
loadChain(llvm::Expected<YamlNode> spec,
          llvm::function_ref<llvm::Expected<YamlNode>(const YamlNode &)> load,
          llvm::function_ref<llvm::Error(YamlNode &)> check);

/// The chain of the spec of this name, whose `kind` is "GPU" or "CPU". Each is
/// a map of version `format`.
llvm::Expected<std::vector<YamlNode>>
loadLayers(llvm::StringRef nameOrFile, llvm::StringRef kind, int64_t format,
           llvm::function_ref<llvm::Error(YamlNode &)> check);

/// Reads the "KEY=VALUE" of a `--set`, as a scalar that has its `key`.
llvm::Expected<YamlNode> readOverride(llvm::StringRef assignment,
                                      llvm::StringRef kind);

/// A quantity from `least` to `most`, in the unit of `measure`.
llvm::Expected<double> readFigure(const YamlNode &node, Measure measure,
                                  double least, double most);

/// A key whose value is a quantity, and the member that it sets.
struct FigureKey {
  llvm::StringRef key;
  Measure measure;
  double *value;
  /// What one unit of `value` is in the measure's unit.
  double unit;
  /// In the measure's unit.
  double least, most, byDefault;

  /// Sets `value` from `given`, or to the default if that is null.
  llvm::Error read(const YamlNode *given) const;
  std::string defaultText() const;
};

/// The key `assumed`, as `Layers::readTitle` reads it; "" if there are none.
std::string describeAssumed(llvm::ArrayRef<std::string> sentences);

} // namespace perf

#endif // PERF_ARCH_SPECS_SPECLAYERS_H
