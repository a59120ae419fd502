#include "arch-specs/SpecEntry.h"

#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

static bool isName(StringRef text) {
  return !text.empty() && llvm::all_of(text, [](char letter) {
    return llvm::isAlnum(letter) || !llvm::isASCII(letter) || letter == '_' ||
           letter == '-';
  });
}

static Error readQuantity(const ValueType &type, SpecValue &value) {
  const YamlNode &node = *value.node;
  for (const StringRef word : type.words) {
    if (sameKey(word, node.text)) {
      value.text = word;
      return Error::success();
    }
  }
  if (!llvm::isDigit(node.text[0]) && closestMatch(node.text, type.words))
    return node.asChoice(type.words).takeError();
  if (Error error = node.asQuantity(type.measures).moveInto(value.reading))
    return error;
  if (value.reading.value < type.min || value.reading.value > type.max)
    return node.error("'" + node.text + "' is out of range; '" + node.key +
                      "' must be " + type.range);
  return Error::success();
}

/// Whether it is a real name of a known family, as "ddr5" is beside "ddr4".
static bool isOtherGeneration(StringRef typed, ArrayRef<StringRef> words) {
  const auto family = [](StringRef word) {
    return word.take_until(llvm::isDigit);
  };
  return llvm::none_of(words,
                       [&](StringRef word) { return sameKey(word, typed); }) &&
         llvm::any_of(words, [&](StringRef word) {
           return family(word) != word && sameKey(family(word), family(typed));
         });
}

static Error readChoices(const ValueType &type, SpecValue &value) {
  ArrayRef<YamlNode> items = *value.node;
  if (type.form != ValueType::Choice)
    if (Error error = value.node->asList().moveInto(items))
      return error;
  if (items.empty())
    return value.node->error("'" + value.node->key +
                             "' is empty; list at least one of " +
                             quotedList(type.words));
  for (const YamlNode &item : items) {
    if (sameKey(item.key, "kind") && isOtherGeneration(item.text, type.words))
      return item.error("there are no figures for '" + item.text +
                        "'; choose " + quotedList(type.words) +
                        ", and give 'bandwidth', 'read_energy' and "
                        "'write_energy' where yours differ");
    Expected<unsigned> index = item.asChoice(type.words);
    if (!index)
      return index.takeError();
    if (llvm::is_contained(value.items, int64_t(*index)))
      return item.error("'" + item.text + "' is listed twice; keep one");
    value.items.push_back(*index);
    value.text = type.words[*index];
  }
  return Error::success();
}

static Error readSubset(const ValueType &type, SpecValue &value) {
  const YamlNode &node = *value.node;
  if (node.kind == YamlNode::List && node.children.empty())
    return Error::success();
  bool all = false;
  if (llvm::errorToBool(node.asBool().moveInto(all)))
    return node.kind == YamlNode::List || closestMatch(node.text, type.words)
               ? readChoices(type, value)
               : node.mismatch("true, false or a list of " +
                               quotedList(type.words));
  for (size_t index = 0; all && index < type.words.size(); ++index)
    value.items.push_back(int64_t(index));
  return Error::success();
}

static Error readShape(const ValueType &type, SpecValue &value) {
  const YamlNode &node = *value.node;
  ArrayRef<YamlNode> sides = node.children;
  if (node.kind == YamlNode::Scalar && llvm::all_of(node.text, llvm::isDigit))
    sides = node;
  if (sides.size() > 2 && node.kind == YamlNode::List)
    return node.error("an array has one or two sides; for more, put one array "
                      "inside another");
  if (sides.empty() || node.kind == YamlNode::Map)
    return node.mismatch("one or two sides, such as [16, 16],");
  for (const YamlNode &side : sides)
    if (Error error = side.asInteger(int64_t(type.min), int64_t(type.max))
                          .moveInto(value.items.emplace_back()))
      return error;
  return Error::success();
}

static Error readTexts(const YamlNode &node) {
  Expected<ArrayRef<YamlNode>> items = node.asList();
  if (!items)
    return items.takeError();
  constexpr size_t maxTexts = 64;
  if (items->size() > maxTexts)
    return node.error("'" + node.key + "' passes the limit of " +
                      llvm::Twine(maxTexts) + " items");
  for (const YamlNode &item : *items)
    if (Error error = item.asString().takeError())
      return error;
  return Error::success();
}

static Error readEntries(const ValueType &type, SpecValue &value) {
  ArrayRef<YamlNode> maps = *value.node;
  if (type.form == ValueType::Entries) {
    if (value.node->kind != YamlNode::List)
      return value.node->mismatch("a list with a '-' before each entry");
    maps = value.node->children;
  }
  for (const YamlNode &map : maps)
    if (Error error = SpecEntry::read(map, type.nested)
                          .moveInto(value.entries.emplace_back()))
      return error;
  return Error::success();
}

static Error readValue(const ValueType &type, SpecValue &value) {
  const YamlNode &node = *value.node;
  switch (type.form) {
  case ValueType::Name:
    if (!isName(node.text))
      return node.mismatch("a name of letters, digits, '_' and '-'");
    [[fallthrough]];
  case ValueType::Text:
    return node.asString().moveInto(value.text);
  case ValueType::Texts:
    return readTexts(node);
  case ValueType::Entry:
  case ValueType::Entries:
    return readEntries(type, value);
  case ValueType::Integer:
    return node.asInteger(int64_t(type.min), int64_t(type.max))
        .moveInto(value.reading.value);
  case ValueType::Number:
    return node.asNumber(type.min, type.max).moveInto(value.reading.value);
  case ValueType::Quantity:
    return readQuantity(type, value);
  case ValueType::Choice:
  case ValueType::Choices:
    return readChoices(type, value);
  case ValueType::Flag:
    return node.asBool().moveInto(value.reading.value);
  case ValueType::Subset:
    return readSubset(type, value);
  case ValueType::Shape:
    return readShape(type, value);
  case ValueType::Element:
    if (std::optional<ElementType> element = ElementType::parse(node.text)) {
      value.element = *element;
      return Error::success();
    }
    return node.mismatch("a type such as 'i8', 'f16' or 'bf16'");
  case ValueType::Block:
    break;
  }
  return Error::success();
}

/// The entries that take `name`, in the kind of file that `kind` is a part of:
/// "a memory or the compute unit".
static std::string homeOf(StringRef name, EntryKind kind) {
  std::vector<StringRef> homes;
  for (const EntrySchema &schema : specSchemas())
    for (const SpecKey &key : schema.keys)
      if (sameKey(key.name, name) &&
          (schema.kind < EntryKind::Table) == (kind < EntryKind::Table))
        homes.push_back(schema.what);
  return llvm::join(homes, " or ");
}

Expected<SpecEntry> SpecEntry::read(const YamlNode &map, EntryKind kind) {
  const EntrySchema &schema = schemaOf(kind);
  SpecEntry entry = blank(kind);
  entry.loc = map.loc;
  if (schema.hasShortForm && map.kind != YamlNode::Map) {
    entry.values.push_back({&map, schema.keys[0].name});
    if (Error error = readValue(schema.keys[0].type, entry.values.back()))
      return error;
    return entry;
  }

  std::vector<StringRef> names;
  names.reserve(schema.keys.size());
  for (const SpecKey &key : schema.keys)
    names.push_back(key.name);

  // These are keys elsewhere, but on a memory they mean its own.
  if (kind == EntryKind::Memory) {
    if (const YamlNode *energy = map.find("energy"))
      return makeError(energy->keyLoc, "a memory has no 'energy'; give "
                                       "'read_energy' and 'write_energy'");
    if (const YamlNode *type = map.find("type"))
      return makeError(type->keyLoc,
                       "a memory has no 'type'; did you mean 'kind'?");
    if (const YamlNode *format = map.find("format"))
      return makeError(format->keyLoc, "a memory has a format for each tensor; "
                                       "write 'formats: {weight: bitmask}'");
  }
  if (const YamlNode *output = map.find("output");
      output && kind == EntryKind::Formats)
    return makeError(output->keyLoc,
                     "outputs are taken to be dense, so they have no format; "
                     "give one to 'input' or 'weight'");
  if (Error error = map.checkKeys(names, schema.what, [&](StringRef name) {
        return homeOf(name, kind);
      }))
    return error;

  for (const SpecKey &key : schema.keys) {
    if (const YamlNode *node = map.find(key.name)) {
      entry.values.push_back({node, key.name});
      if (Error error = readValue(key.type, entry.values.back()))
        return error;
    } else if (key.required) {
      return map.require(key.name, schema.what).takeError();
    }
  }
  return entry;
}

Expected<SpecEntry> SpecEntry::readHierarchyItem(const YamlNode &map) {
  std::vector<StringRef> tags;
  std::optional<EntryKind> found;
  for (const EntryKind kind : hierarchyKinds) {
    tags.push_back(schemaOf(kind).keys[0].name);
    const YamlNode *tag = map.find(tags.back());
    if (tag && found)
      return makeError(tag->keyLoc,
                       "this entry is already " + schemaOf(*found).what +
                           "; start another with '- " + tags.back() + ":'");
    if (tag)
      found = kind;
  }
  if (found)
    return read(map, *found);

  for (const YamlNode &child : map.children) {
    if (sameKey(child.key, "vector"))
      return makeError(child.keyLoc,
                       "'vector' belongs in the top level of a spec, as in "
                       "'vector: {beside: buffer, lanes: 16}'");
    if (closestMatch(child.key, tags))
      return makeError(child.keyLoc, "unknown kind of entry '" + child.key +
                                         "'; " + suggest(child.key, tags));
  }
  return map.error("an entry of the hierarchy needs " + quotedList(tags) +
                   ", as in '{memory: buffer, size: 512 KiB}'");
}

const SpecValue *SpecEntry::find(StringRef key) const {
  for (const SpecValue &value : values)
    if (sameKey(value.key, key))
      return &value;
  return nullptr;
}

SpecEntry SpecEntry::nested(StringRef key) const {
  const SpecValue *value = find(key);
  return value ? value->entries[0] : blank(schemaOf(kind).at(key).type.nested);
}

} // namespace perf
