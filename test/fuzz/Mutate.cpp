#include "test/fuzz/Mutate.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/LEB128.h"

#include <random>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

using llvm::StringRef;

namespace perf::fuzz {

namespace {
struct Field {
  uint64_t tag = 0, number = 0;
  std::string bytes;
};

class Mutator {
public:
  explicit Mutator(unsigned seed) : random(seed) {}

  size_t below(size_t end) { return random() % std::max<size_t>(end, 1); }
  void changeBytes(std::string &bytes);
  void changeText(std::string &text);
  /// A `stream` is messages that have a length and no tag, as Chakra's are.
  void changeMessage(std::string &bytes, bool stream = false);

private:
  int64_t edgeInteger();
  std::string edgeNumber();
  void changeField(Field &field);
  /// Removes `piece` of `text`, repeats it, or swaps it for one of `pool`.
  void splice(std::string &text, StringRef piece,
              std::vector<std::string> &pool);
  template <typename T> T trade(std::vector<T> &pool, T given);

  std::mt19937_64 random;
};
} // namespace

template <typename T> T Mutator::trade(std::vector<T> &pool, T given) {
  constexpr size_t poolSize = 2048;
  if (pool.size() < poolSize)
    pool.push_back(given);
  return std::exchange(pool[below(pool.size())], std::move(given));
}

void Mutator::changeBytes(std::string &bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t *>(bytes.data()), size,
                                bytes.size()));
}

int64_t Mutator::edgeInteger() {
  if (below(2) == 0)
    return int64_t(below(12)) - 3;
  constexpr unsigned bits[] = {4, 8, 16, 20, 24, 31, 32, 40, 53, 62, 63, 63};
  const uint64_t value =
      (uint64_t(1) << bits[below(std::size(bits))]) - below(2);
  return int64_t(below(5) == 0 ? -value : value);
}

std::string Mutator::edgeNumber() {
  constexpr StringRef odd[] = {"0.5",
                               "1e308",
                               "1e-308",
                               "1e19",
                               "1e-9",
                               "1e9",
                               "nan",
                               "inf",
                               "-0.0",
                               "1,5",
                               "1,000",
                               "?",
                               "18446744073709551616"};
  return below(4) == 0 ? odd[below(std::size(odd))].str()
                       : std::to_string(edgeInteger());
}

/// A longest run of characters that `belong`, at or after `place`.
static StringRef runAt(StringRef text, size_t place,
                       llvm::function_ref<bool(char)> belong) {
  place = std::min(text.find_if(belong, place), text.size());
  while (place > 0 && belong(text[place - 1]))
    --place;
  return text.drop_front(place).take_while(belong);
}

/// What stands in the first pair of brackets at or after `place`.
static StringRef groupAt(StringRef text, size_t place) {
  text = text.substr(text.find_first_of("([{<", place));
  int depth = 0;
  return text
      .take_while([&](char c) {
        depth += int(StringRef("([{<").contains(c));
        return (depth -= int(StringRef(")]}>").contains(c))) > 0;
      })
      .substr(1);
}

void Mutator::splice(std::string &text, StringRef piece,
                     std::vector<std::string> &pool) {
  const size_t start = piece.data() - text.data();
  const std::string own = piece.str(), other = trade(pool, own);
  switch (below(8)) {
  case 0:
    text.erase(start, own.size());
    break;
  case 1:
    text.insert(start, own + (below(2) == 0 ? ", " : "\n"));
    break;
  case 2:
  case 3:
    text.insert(start, other + (below(2) == 0 ? ", " : "\n"));
    break;
  default:
    text.replace(start, own.size(), other);
  }
}

void Mutator::changeText(std::string &text) {
  static std::vector<std::string> words, groups, lines;
  const auto inWord = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '%';
  };
  const size_t place = below(text.size());
  const StringRef number = runAt(text, place, llvm::isDigit);
  const size_t start = number.data() - text.data();
  const StringRef word = runAt(text, place, inWord);
  switch (below(10)) {
  case 0:
  case 1:
    text.replace(start, number.size(), edgeNumber());
    break;
  case 2: {
    // A size that stands in several types must change in all of them.
    const std::string from = number.str(), to = edgeNumber();
    std::string changed;
    for (StringRef rest = text; !rest.empty();) {
      const StringRef next = runAt(rest, 0, llvm::isDigit);
      changed.append(rest.begin(), next.begin());
      changed += next == from ? StringRef(to) : next;
      rest = rest.drop_front(next.end() - rest.begin());
    }
    text = std::move(changed);
    break;
  }
  case 3:
    text.replace(word.data() - text.data(), word.size(),
                 runAt(text, below(text.size()), inWord).str());
    break;
  case 4:
    splice(text, word, words);
    break;
  case 5:
    splice(text, groupAt(text, place), groups);
    break;
  case 6:
  case 7:
    splice(text, runAt(text, place, [](char c) { return c != '\n'; }), lines);
    break;
  default:
    changeBytes(text);
  }
}

/// The low bits of a tag.
enum WireType : uint8_t { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 };

static bool takeVarint(StringRef &bytes, uint64_t &value) {
  unsigned length = 0;
  const char *fault = nullptr;
  value = llvm::decodeULEB128(bytes.bytes_begin(), &length,
                              bytes.take_front(10).bytes_end(), &fault);
  bytes = bytes.substr(length);
  return fault == nullptr;
}

/// None if `bytes` are no message.
static std::vector<Field> fieldsOf(StringRef bytes, bool stream) {
  std::vector<Field> fields;
  while (!bytes.empty()) {
    Field &field = fields.emplace_back(Field{Delimited});
    if (!stream && (!takeVarint(bytes, field.tag) || field.tag < 8))
      return {};
    const uint64_t type = field.tag % 8;
    if (type == Fixed64 || type == Fixed32)
      field.number = type == Fixed64 ? 8 : 4;
    else if (type > Delimited || !takeVarint(bytes, field.number))
      return {};
    if (type == Varint)
      continue;
    if (field.number > bytes.size())
      return {};
    field.bytes = bytes.take_front(field.number);
    bytes = bytes.drop_front(field.number);
  }
  return fields;
}

void Mutator::changeField(Field &field) {
  if (field.tag % 8 == Varint) {
    field.number = edgeInteger();
  } else if (field.tag % 8 != Delimited) {
    field.bytes[below(field.bytes.size())] = char(random());
  } else if (field.bytes.size() % 8 == 0 && field.bytes.size() >= 8 &&
             (field.bytes[7] == 0 || field.bytes[7] == -1) && below(2) == 0) {
    // Most likely a tensor of 64-bit integers.
    const int64_t value = edgeInteger();
    std::memcpy(&field.bytes[below(field.bytes.size() / 8) * 8], &value, 8);
  } else {
    changeMessage(field.bytes);
  }
}

void Mutator::changeMessage(std::string &bytes, bool stream) {
  static std::map<uint64_t, std::vector<Field>> fieldsByTag;
  std::vector<Field> fields = fieldsOf(bytes, stream);
  if (fields.empty() || below(50) == 0)
    return changeBytes(bytes);
  // Long fields are chosen more often, as they hold more.
  auto chosen = fields.begin() + ptrdiff_t(below(fields.size()));
  for (int tries = 0; tries < 3 && chosen->bytes.size() * 8 < bytes.size() &&
                      bytes.size() > 64;
       ++tries)
    chosen = fields.begin() + ptrdiff_t(below(fields.size()));
  const size_t way = below(chosen->bytes.size() > 64 ? 40 : 10);
  if (way == 0)
    fields.erase(chosen);
  else if (way == 1)
    fields.insert(chosen, trade(fieldsByTag[chosen->tag], *chosen));
  else if (way <= 3)
    *chosen = trade(fieldsByTag[chosen->tag], *chosen);
  else
    changeField(*chosen);
  bytes.clear();
  llvm::raw_string_ostream os(bytes);
  for (const Field &field : fields) {
    if (!stream)
      llvm::encodeULEB128(field.tag, os);
    if (field.tag % 8 == Varint)
      llvm::encodeULEB128(field.number, os);
    if (field.tag % 8 == Delimited)
      llvm::encodeULEB128(field.bytes.size(), os);
    os << field.bytes;
  }
}

void mutate(Bundle &bundle, unsigned seed) {
  Mutator mutator(seed);
  Part &part =
      bundle.parts[mutator.below(3) == 0 ? 0
                                         : mutator.below(bundle.parts.size())];
  const StringRef name = part.name;
  if (name.ends_with(".onnx") || name.ends_with(".et"))
    mutator.changeMessage(part.bytes, name.ends_with(".et"));
  else
    mutator.changeText(part.bytes);
}

} // namespace perf::fuzz
