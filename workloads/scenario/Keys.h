// Tables of keys, from which checks, suggestions and a JSON Schema come.

#ifndef PERF_WORKLOADS_SCENARIO_KEYS_H
#define PERF_WORKLOADS_SCENARIO_KEYS_H

#include "support/Yaml.h"

namespace perf::scenario {

struct Key {
  enum Type : uint8_t {
    Integer,
    Number,
    Flag,
    Text,
    Choice,
    Time,
    Size,
    /// A list of them, or one.
    Integers,
    Texts,
    /// A map of `members`.
    Group,
    /// A map whose keys the user chooses.
    Pairs,
  };

  llvm::StringRef name;
  Type type = Text;
  llvm::StringRef help;
  /// Of a number, or of each in a list.
  double min = 0, max = 0;
  llvm::ArrayRef<llvm::StringRef> choices;
  llvm::ArrayRef<Key> members;
  /// A group may be written as the value of its first member alone.
  bool abbreviates = false;
};

/// Null if there is none.
const Key *findKey(llvm::ArrayRef<Key> keys, llvm::StringRef name);

/// Fails unless `node` is a map of `keys`, each with a value of its type.
/// Writes out the groups that are abbreviated or empty.
llvm::Error checkValues(YamlNode &node, llvm::ArrayRef<Key> keys,
                        const llvm::Twine &what);

/// A JSON Schema for a map of `keys`.
std::string jsonSchema(llvm::ArrayRef<Key> keys, llvm::StringRef title);

/// A view of a map that `checkValues` has passed, or of none. Each getter needs
/// the key to be of its type, and gives nothing if the key is left out.
class Values {
public:
  explicit Values(const YamlNode *map) : map(map) {}

  const YamlNode *node() const { return map; }
  const YamlNode *find(llvm::StringRef name) const {
    return map ? map->find(name) : nullptr;
  }
  /// Where `name` is written, or else the map.
  SourceLoc loc(llvm::StringRef name = "") const;
  Values group(llvm::StringRef name) const { return Values(find(name)); }

  std::optional<int64_t> integer(llvm::StringRef name) const;
  std::optional<double> number(llvm::StringRef name) const;
  std::optional<bool> flag(llvm::StringRef name) const;
  std::optional<unsigned> choice(llvm::StringRef name,
                                 llvm::ArrayRef<llvm::StringRef> names) const;
  std::optional<Seconds> time(llvm::StringRef name) const;
  std::optional<Bytes> size(llvm::StringRef name) const;
  std::string text(llvm::StringRef name) const;
  /// A shipped name as it is; a file from the folder of the one that names it.
  std::string path(llvm::StringRef name) const;
  std::vector<int64_t> integers(llvm::StringRef name) const;
  std::vector<std::string> texts(llvm::StringRef name) const;
  /// Each as "KEY=VALUE".
  std::vector<std::string> pairs(llvm::StringRef name) const;

  /// Places `error` at `name`, unless it has a line of its own.
  llvm::Error blame(llvm::StringRef name, llvm::Error error) const;

private:
  const YamlNode *map;
};

} // namespace perf::scenario

#endif // PERF_WORKLOADS_SCENARIO_KEYS_H
