#include "explore/sweep/Values.h"

#include "support/YamlText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <charconv>
#include <cmath>
#include <cstdio>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf::explore {

static constexpr Measure everyMeasure[] = {
    Measure::Size,          Measure::SizePerCycle, Measure::SizePerSecond,
    Measure::Time,          Measure::Frequency,    Measure::Energy,
    Measure::EnergyPerSize, Measure::Power,        Measure::Area,
    Measure::Length};

static std::string numberText(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%.15g", number);
  return text;
}

double tidyNumber(double number) {
  const std::string text = numberText(number);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// What follows the number that starts `text`.
static StringRef unitOf(StringRef text) {
  double number = 0;
  text = text.trim();
  const char *end = std::from_chars(text.begin(), text.end(), number).ptr;
  return text.substr(end - text.begin()).trim();
}

std::optional<Amount> readAmount(StringRef text) {
  text = text.trim();
  double number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number);
  if (status != std::errc() || !std::isfinite(number))
    return std::nullopt;
  if (end == text.end())
    return Amount{number};
  // Scenarios have these longer times too.
  static constexpr std::pair<StringRef, double> times[] = {
      {"min", 60}, {"h", 3600}, {"day", 86400}, {"days", 86400}};
  for (const auto &[unit, seconds] : times)
    if (unitOf(text).equals_insensitive(unit))
      return Amount{number * seconds, Measure::Time};
  std::optional<Reading> reading =
      llvm::expectedToOptional(parseQuantity(text, everyMeasure));
  if (!reading)
    return std::nullopt;
  if (reading->measure <= Measure::SizePerSecond)
    reading->value /= 8;
  if (reading->measure == Measure::EnergyPerSize)
    reading->value *= 8;
  return Amount{tidyNumber(reading->value), reading->measure};
}

std::string dottedKey(StringRef key) {
  std::string dotted;
  for (const char letter : key.trim())
    if (letter != ']')
      dotted += letter == '[' ? '.' : letter;
  return dotted;
}

static std::string scalarText(StringRef text) {
  const auto isPlain = [](char letter) {
    return llvm::isAlnum(letter) || !llvm::isASCII(letter) ||
           StringRef("_.+-/ ^=()").contains(letter);
  };
  if (!text.empty() && llvm::all_of(text, isPlain) && text == text.trim() &&
      !text.equals_insensitive("null") && text != "-" &&
      !text.starts_with("- ") && !text.starts_with("---") &&
      !text.starts_with("..."))
    return text.str();
  std::string quoted = "\"";
  for (const char letter : text) {
    if (llvm::isASCII(letter) && !llvm::isPrint(letter)) {
      quoted += "\\x" + llvm::toHex(StringRef(&letter, 1));
      continue;
    }
    if (letter == '"' || letter == '\\')
      quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

std::string valueText(const YamlNode &value) {
  return flowText(value, scalarText);
}

/// Text that is the same for all spellings of a value.
static std::string canonicalText(const YamlNode &value) {
  return flowText(value, [](StringRef text) {
    // Past 15 digits, whole numbers differ where their doubles may not.
    if (text.size() > 15 && llvm::all_of(text, llvm::isDigit))
      return text.str();
    if (const std::optional<Amount> amount = readAmount(text))
      return numberText(amount->value) +
             (amount->measure ? "#" + llvm::utostr(unsigned(*amount->measure))
                              : "");
    if (text.contains('.'))
      return scalarText(text);
    std::string word = text.lower();
    llvm::replace(word, '-', '_');
    return scalarText(word);
  });
}

bool sameValue(const YamlNode &a, const YamlNode &b) {
  return canonicalText(a) == canonicalText(b);
}

std::string pathOf(const YamlNode &name) {
  namespace path = llvm::sys::path;
  if (name.loc.line == 0 || path::is_absolute(name.text))
    return name.text;
  llvm::SmallString<128> beside(path::parent_path(name.loc.file));
  path::append(beside, name.text);
  const bool isFile =
      llvm::sys::fs::is_regular_file(beside) ||
      llvm::sys::fs::exists(beside + "/config.json") ||
      llvm::sys::fs::is_regular_file(name.text) || name.text.starts_with('.') ||
      llvm::is_contained({".yaml", ".yml", ".json", ".mlir", ".onnx"},
                         path::extension(name.text).lower());
  return isFile ? beside.str().str() : name.text;
}

bool standsForAll(const Axis &axis) {
  return axis.values.size() == 1 && sameKey(axis.values[0].text, "all");
}

static Error tooManyValues(const YamlNode &entry) {
  return entry.error("'" + entry.key + "' takes more than " +
                     Twine(mostValues) + " values, which is the limit");
}

static Expected<Amount> readBound(const YamlNode &range, StringRef key) {
  Expected<const YamlNode &> node = range.require(key, "a range");
  if (!node)
    return node.takeError();
  const std::optional<Amount> amount = readAmount(node->text);
  if (!amount)
    return node->mismatch("a number, with its unit if it has one,");
  const YamlNode &from = *range.find("from");
  if (amount->measure != readAmount(from.text).value_or(Amount()).measure)
    return node->mismatch("the same kind of unit as in '" + from.text + "'");
  return *amount;
}

/// The numbers from `from` towards `to`; one more than the limit at most.
static Expected<std::vector<double>> spellOut(const YamlNode &range,
                                              double from, double to) {
  const YamlNode *times = range.find("times"), *step = range.find("step"),
                 *count = range.find("count");
  if (bool(times) + bool(step) + bool(count) > 1)
    return range.error("a range takes only one of 'step', 'times' and 'count'");
  double stride = 1;
  if (count) {
    Expected<int64_t> size = count->asInteger(2, mostValues);
    if (!size)
      return size.takeError();
    stride = (to - from) / double(*size - 1);
  } else if (times) {
    stride = readAmount(times->text).value_or(Amount()).value;
    if (stride <= 1 || !unitOf(times->text).empty())
      return times->mismatch("a number above 1");
    if (from <= 0)
      return range.find("from")->error(
          "a range with 'times' must start above 0");
  } else if (step) {
    Expected<Amount> amount = readBound(range, "step");
    if (!amount)
      return amount.takeError();
    stride = amount->value;
    if (stride <= 0)
      return step->mismatch("a number above 0");
  } else if (!unitOf(range.find("from")->text).empty() ||
             from != std::floor(from) || to != std::floor(to)) {
    return range.error("this range needs 'step', 'times' or 'count'");
  }
  if (from == to)
    return std::vector{from};
  std::vector<double> numbers;
  while (numbers.size() <= mostValues) {
    const auto place = double(numbers.size());
    const double next =
        times ? from * std::pow(stride, place) : from + stride * place;
    if (next > to + 1e-14 * std::max(std::abs(from), std::abs(to)))
      break;
    numbers.push_back(std::abs(next) < 1e-14 * std::abs(from) ? 0 : next);
  }
  return numbers;
}

static Expected<std::vector<YamlNode>> readRange(const YamlNode &range) {
  if (Error error =
          range.checkKeys({"from", "to", "step", "times", "count"}, "a range"))
    return error;
  Amount from, to;
  if (Error error = readBound(range, "from").moveInto(from))
    return error;
  if (Error error = readBound(range, "to").moveInto(to))
    return error;
  if (to.value < from.value)
    return range.error("this range ends below its start; swap 'from' and 'to'");
  Expected<std::vector<double>> numbers = spellOut(range, from.value, to.value);
  if (!numbers)
    return numbers.takeError();

  const StringRef small = unitOf(range.find("from")->text),
                  large = unitOf(range.find("to")->text);
  const auto scaleOf = [](StringRef unit) {
    return readAmount(("1 " + unit).str()).value_or(Amount{1}).value;
  };
  std::vector<YamlNode> values;
  for (const double number : *numbers) {
    const double inLarge = tidyNumber(number / scaleOf(large));
    const StringRef unit =
        inLarge >= 1 && numberText(inLarge).size() <= 5 ? large : small;
    values.push_back({YamlNode::Scalar, range.loc,
                      numberText(number / scaleOf(unit)) +
                          (unit.empty() ? "" : " ") + unit.str()});
  }
  return values;
}

Expected<Axis> readAxis(const YamlNode &entry) {
  Axis axis{dottedKey(entry.key), entry.keyLoc};
  if (entry.kind == YamlNode::Map) {
    if (Error error = readRange(entry).moveInto(axis.values))
      return error;
  } else if (entry.kind == YamlNode::Scalar) {
    if (!entry.quoted && StringRef(entry.text).contains(','))
      return entry.error("a list needs brackets; write [" + entry.text + "]");
    if (const auto [from, to] = StringRef(entry.text).split("..");
        readAmount(from) && readAmount(to))
      return entry.error("write a range as {from: " + from.trim() +
                         ", to: " + to.trim() + "}");
    axis.values = {entry};
  } else {
    axis.values = entry.children;
    if (StringRef(axis.key).ends_with_insensitive(".shape") &&
        llvm::any_of(axis.values, [](const YamlNode &value) {
          return value.kind == YamlNode::Scalar && readAmount(value.text);
        }))
      return entry.error("each value of '" + entry.key +
                         "' is a list, as in [[8, 8], [16, 16]], or [[8], "
                         "[16]] for arrays of one axis");
  }
  if (axis.values.empty())
    return makeError(entry.keyLoc,
                     "'" + entry.key +
                         "' has no values; give a list, or a range such as "
                         "{from: 1, to: 8, times: 2}");
  if (axis.values.size() > mostValues)
    return tooManyValues(entry);
  llvm::StringSet<> seen;
  for (YamlNode &value : axis.values) {
    value.key = entry.key;
    if (!seen.insert(canonicalText(value)).second)
      return value.error("'" + entry.key + "' already has the value " +
                         valueText(value) + "; give it once");
  }
  return axis;
}

} // namespace perf::explore
