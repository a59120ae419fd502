#include "arch-specs/SpecOverride.h"

#include "arch-specs/ElementType.h"
#include "arch-specs/SpecKeys.h"
#include "arch-specs/SpecMerge.h"
#include "support/Suggest.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

/// The value of `key` in `map`; a new, empty map if it had none.
static YamlNode &enter(YamlNode &map, StringRef key, const SourceLoc &loc) {
  const YamlNode *old = map.find(key);
  if (!old || old->kind == YamlNode::Null)
    map.set(key, {YamlNode::Map, loc});
  return *map.find(key);
}

/// What the first part of a dotted path stands for.
static Expected<YamlNode &> findOwner(YamlNode &spec, StringRef name,
                                      const SourceLoc &loc) {
  std::vector<StringRef> names;
  const auto isNamed = [&](const YamlNode &entry, StringRef key) {
    const YamlNode *given = entry.find(key);
    if (given)
      names.emplace_back(given->text);
    return given && sameKey(given->text, name);
  };
  if (YamlNode *hierarchy = spec.find("hierarchy"))
    for (YamlNode &entry : hierarchy->children)
      for (const EntryKind kind : hierarchyKinds)
        if (isNamed(entry, schemaOf(kind).keys[0].name))
          return entry;
  if (YamlNode *vector = spec.find("vector"))
    if (isNamed(*vector, "name"))
      return *vector;
  if (YamlNode *other = spec.find(name); other && other->kind == YamlNode::List)
    return *other;
  for (const StringRef block : {"vector", "constraints"}) {
    if (sameKey(block, name))
      return enter(spec, block, loc);
    names.push_back(block);
  }
  return makeError(loc, "the spec has nothing named '" + name + "'; " +
                            suggest(name, names));
}

/// The item of `list` that `part` picks: by its place from 0, by its name, or,
/// for a mode, by its type. A type that no mode has adds one.
static Expected<YamlNode &> findItem(YamlNode &list, StringRef part,
                                     const SourceLoc &loc) {
  if (size_t place = 0;
      !part.getAsInteger(10, place) && place < list.children.size())
    return list.children[place];
  const std::optional<ElementType> type =
      sameKey(list.key, "modes") ? ElementType::parse(part) : std::nullopt;
  std::vector<StringRef> names;
  for (YamlNode &item : list.children) {
    const YamlNode *name =
        entryName(item) ? entryName(item) : item.find("type");
    if (!name)
      continue;
    if (type ? ElementType::parse(name->text) == type
             : sameKey(name->text, part))
      return item;
    names.emplace_back(name->text);
  }
  if (type) {
    YamlNode &mode = list.children.emplace_back(YamlNode{YamlNode::Map, loc});
    mode.set("type", {YamlNode::Scalar, loc, part.str()});
    return mode;
  }
  return makeError(loc,
                   "'" + list.key + "' has no item '" + part + "'; " +
                       (names.empty()
                            ? "it has " + std::to_string(list.children.size()) +
                                  ", counted from 0"
                            : suggest(part, names)));
}

/// What `part` of a path stands for within `node`.
static Expected<YamlNode &> step(YamlNode &node, StringRef part,
                                 const SourceLoc &loc) {
  if (node.kind == YamlNode::List)
    return findItem(node, part, loc);
  if (sameKey(part, "modes") && !node.find(part))
    node.set(part, {YamlNode::List, loc});
  return enter(node, part, loc);
}

Error applyOverride(YamlNode &spec, StringRef assignment) {
  const SourceLoc loc{("--set " + assignment).str()};
  const auto [key, text] = assignment.split('=');
  llvm::SmallVector<StringRef> path;
  key.trim().split(path, '.');
  if (text.trim().empty() || llvm::is_contained(path, ""))
    return makeError(loc, "expected KEY=VALUE, such as 'buffer.size=1MiB'");

  Expected<YamlNode> value = parseYamlAt(text, loc);
  if (!value)
    return value.takeError();

  YamlNode *owner = &spec;
  for (size_t index = 0; index + 1 < path.size(); ++index) {
    Expected<YamlNode &> inner = index == 0 ? findOwner(spec, path[0], loc)
                                            : step(*owner, path[index], loc);
    if (!inner)
      return inner.takeError();
    if (inner->kind == YamlNode::Scalar || inner->kind == YamlNode::Null ||
        index >= maxYamlDepth)
      return makeError(loc, "'" + path[index] + "' has no keys; set all of it");
    owner = &*inner;
  }
  if (owner->kind == YamlNode::Map) {
    owner->set(path.back(), std::move(*value));
    return Error::success();
  }
  Expected<YamlNode &> item = findItem(*owner, path.back(), loc);
  if (!item)
    return item.takeError();
  *item = std::move(*value);
  return Error::success();
}

} // namespace perf
