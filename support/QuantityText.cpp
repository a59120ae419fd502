#include "support/QuantityText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <charconv>
#include <cmath>
#include <optional>

using llvm::ArrayRef;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

namespace {
struct Unit {
  StringRef symbol;
  double scale;
};

struct MeasureText {
  StringRef name;
  StringRef example;
};
} // namespace

// Smallest first.
static constexpr Unit decimalPrefixes[] = {
    {"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}, {"P", 1e15}};
static constexpr Unit binaryPrefixes[] = {{"", 1},        {"Ki", 0x1p10},
                                          {"Mi", 0x1p20}, {"Gi", 0x1p30},
                                          {"Ti", 0x1p40}, {"Pi", 0x1p50}};
static constexpr Unit timeUnits[] = {
    {"ps", 1e-12}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
static constexpr Unit frequencyUnits[] = {
    {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}};
static constexpr Unit energyUnits[] = {
    {"fJ", 1e-15}, {"pJ", 1e-12}, {"nJ", 1e-9}, {"uJ", 1e-6},
    {"mJ", 1e-3},  {"J", 1},      {"kJ", 1e3}};
static constexpr Unit powerUnits[] = {{"nW", 1e-9}, {"uW", 1e-6}, {"mW", 1e-3},
                                      {"W", 1},     {"kW", 1e3},  {"MW", 1e6}};
static constexpr Unit areaUnits[] = {{"um2", 1e-6}, {"mm2", 1}};
static constexpr Unit lengthUnits[] = {{"nm", 1}, {"um", 1e3}};
static constexpr Unit sizeUnits[] = {
    {"bits", 1}, {"bit", 1}, {"bytes", 8}, {"byte", 8}, {"B", 8}};

static MeasureText describe(Measure measure) {
  static constexpr MeasureText texts[] = {{"a size", "512 KiB"},
                                          {"a size per cycle", "64 B/cycle"},
                                          {"a size per second", "25.6 GB/s"},
                                          {"a time", "2 ms"},
                                          {"a frequency", "1 GHz"},
                                          {"an energy", "0.5 pJ"},
                                          {"an energy per size", "2 pJ/B"},
                                          {"a power", "20 mW"},
                                          {"an area", "0.5 mm2"},
                                          {"a length", "22 nm"}};
  return texts[unsigned(measure)];
}

/// An exact spelling wins, so that "MW" and "mW" stay apart.
static std::optional<double> scaleOf(StringRef symbol, ArrayRef<Unit> units) {
  for (const Unit &unit : units)
    if (symbol == unit.symbol)
      return unit.scale;
  for (const Unit &unit : units)
    if (symbol.equals_insensitive(unit.symbol))
      return unit.scale;
  return std::nullopt;
}

static std::optional<double> bitsIn(StringRef symbol) {
  for (const Unit &unit : sizeUnits) {
    if (!symbol.consume_back_insensitive(unit.symbol))
      continue;
    if (std::optional<double> prefix = scaleOf(symbol, decimalPrefixes))
      return *prefix * unit.scale;
    if (std::optional<double> prefix = scaleOf(symbol, binaryPrefixes))
      return *prefix * unit.scale;
    break;
  }
  return std::nullopt;
}

static std::optional<Reading> readRatio(StringRef top, StringRef bottom) {
  if (std::optional<double> bits = bitsIn(top)) {
    if (bottom.equals_insensitive("cycle"))
      return Reading{*bits, Measure::SizePerCycle};
    if (std::optional<double> seconds = scaleOf(bottom, timeUnits))
      return Reading{*bits / *seconds, Measure::SizePerSecond};
  }
  const std::optional<double> joules = scaleOf(top, energyUnits);
  const std::optional<double> bits = bitsIn(bottom);
  if (joules && bits)
    return Reading{*joules / *bits, Measure::EnergyPerSize};
  return std::nullopt;
}

/// The value of one `symbol`.
static std::optional<Reading> readUnit(StringRef symbol) {
  if (symbol.contains('/'))
    return readRatio(symbol.split('/').first, symbol.split('/').second);
  if (std::optional<double> bits = bitsIn(symbol))
    return Reading{*bits, Measure::Size};
  const std::pair<ArrayRef<Unit>, Measure> tables[] = {
      {timeUnits, Measure::Time},     {frequencyUnits, Measure::Frequency},
      {energyUnits, Measure::Energy}, {powerUnits, Measure::Power},
      {areaUnits, Measure::Area},     {lengthUnits, Measure::Length}};
  for (const auto &[units, measure] : tables)
    if (std::optional<double> scale = scaleOf(symbol, units))
      return Reading{*scale, measure};
  return std::nullopt;
}

/// `symbol` without spaces, with typeset signs in ASCII, and words cut short.
static std::string plainSymbol(StringRef symbol) {
  static constexpr std::pair<StringRef, StringRef> spellings[] = {
      {" ", ""},       {"\t", ""},      {"\u00A0", ""},  {"\u202F", ""},
      {"\u2009", ""},  {"\u00B5", "u"}, {"\u03BC", "u"}, {"\u00B2", "2"},
      {"^2", "2"},     {"Bps", "B/s"},  {"bps", "b/s"},  {"seconds", "s"},
      {"second", "s"}, {"sec", "s"},    {"watts", "W"},  {"Watts", "W"}};
  std::string plain;
  while (!symbol.empty()) {
    const auto *match = llvm::find_if(spellings, [&](const auto &spelling) {
      return symbol.starts_with(spelling.first);
    });
    const bool found = match != std::end(spellings);
    plain += found ? match->second : symbol.take_front();
    symbol = symbol.drop_front(found ? match->first.size() : 1);
  }
  return plain;
}

Expected<Reading> parseQuantity(StringRef text, ArrayRef<Measure> accepted,
                                const SourceLoc &loc) {
  text = text.trim();
  const auto fail = [&](const llvm::Twine &problem) {
    std::vector<std::string> wanted;
    for (const Measure measure : accepted)
      wanted.push_back((describe(measure).name + " such as '" +
                        describe(measure).example + "'")
                           .str());
    return makeError(loc, "'" + text + "' " + problem + "; expected " +
                              llvm::join(wanted, " or "));
  };

  double number = 0;
  const auto [rest, status] = std::from_chars(text.begin(), text.end(), number);
  if (status == std::errc::invalid_argument)
    return fail("does not start with a number");
  if (number < 0)
    return fail("is negative");
  const std::string symbol = plainSymbol(text.substr(rest - text.begin()));
  if (symbol.empty())
    return fail("has no unit");
  if (symbol.front() == ',')
    return fail("has a comma in its number");
  if (llvm::isDigit(symbol.front()) ||
      StringRef("_'.").contains(symbol.front()))
    return fail("has groups of digits in its number");

  const std::optional<Reading> unit = readUnit(symbol);
  if (!unit)
    return fail("has an unknown unit");
  if (!llvm::is_contained(accepted, unit->measure))
    return fail("is " + describe(unit->measure).name);
  if (StringRef(symbol).ends_with("b") || StringRef(symbol).contains("b/"))
    return makeError(loc, "the 'b' in '" + text +
                              "' is ambiguous; write 'B' for bytes or 'bit' "
                              "for bits");
  if (status != std::errc() || !std::isfinite(number * unit->value))
    return fail("is out of range");
  return Reading{number * unit->value, unit->measure};
}

std::string formatNumber(double number) {
  const bool wholeDigits = std::abs(number) >= 999.5 && std::abs(number) < 1e15;
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format(wholeDigits ? "%.0f" : "%.3g", number);
  return text;
}

/// Uses the largest of `units` in which `value` rounds to 1 or more.
static std::string formatIn(double value, ArrayRef<Unit> units,
                            StringRef suffix = "") {
  const double magnitude = value == 0 ? 1 : std::abs(value);
  Unit best = units.front();
  for (const Unit &unit : units)
    if (magnitude >= 0.9995 * unit.scale)
      best = unit;
  const std::string text =
      (formatNumber(value / best.scale) + " " + best.symbol + suffix).str();
  return StringRef(text).rtrim().str();
}

std::string formatQuantity(Bytes size) {
  return formatIn(size.value, binaryPrefixes, "B");
}
std::string formatQuantity(Seconds time) {
  return formatIn(time.value, timeUnits);
}
std::string formatQuantity(Hertz frequency) {
  return formatIn(frequency.value, frequencyUnits);
}
std::string formatQuantity(Joules energy) {
  return formatIn(energy.value, energyUnits);
}
std::string formatQuantity(Watts power) {
  return formatIn(power.value, powerUnits);
}
std::string formatQuantity(SquareMm area) {
  return formatNumber(area.value) + " mm2";
}
std::string formatCount(double count) {
  return formatIn(count, decimalPrefixes);
}

} // namespace perf
