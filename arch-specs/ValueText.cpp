#include "arch-specs/ValueText.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>
#include <limits>
#include <vector>

using llvm::StringRef;

namespace perf {

static constexpr int shortDigits = 6;
static constexpr int allDigits = std::numeric_limits<double>::max_digits10;

/// The usual one first. The last is that of `Reading::value`, so all of its
/// digits are always exact.
static std::vector<StringRef> unitsFor(Reading reading) {
  switch (reading.measure) {
  case Measure::Size:
    return {"GiB", "GB", "MiB", "MB", "KiB", "B", "bit"};
  case Measure::SizePerCycle:
    return {"B/cycle", "bit/cycle"};
  case Measure::SizePerSecond:
    return {"GB/s", "bit/s"};
  case Measure::Time:
    return {"s"};
  case Measure::Frequency:
    return {reading.value < 1e9 ? "MHz" : "GHz", "MHz", "Hz"};
  case Measure::Energy:
    return {"pJ", "fJ", "J"};
  case Measure::EnergyPerSize:
    return {"pJ/B", "pJ/bit", "J/bit"};
  case Measure::Power:
    return {reading.value < 1e-4 ? "uW" : "mW", "mW", "W"};
  case Measure::Area:
    return {reading.value < 0.01 ? "um2" : "mm2", "mm2"};
  case Measure::Length:
    break;
  }
  return {"nm"};
}

static double valueOf(StringRef text, Measure measure) {
  return llvm::cantFail(parseQuantity(text, measure)).value;
}

static double countOf(Reading reading, StringRef unit) {
  return reading.value / valueOf(("1 " + unit).str(), reading.measure);
}

static std::string inUnit(Reading reading, StringRef unit, int digits) {
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format("%.*g", digits, countOf(reading, unit)) << " " << unit;
  return text;
}

std::string exactText(Reading reading) {
  const std::vector<StringRef> units = unitsFor(reading);
  for (const int digits : {shortDigits, allDigits - 2, allDigits}) {
    for (const StringRef unit : units) {
      const double count = countOf(reading, unit);
      if (reading.measure == Measure::Size && count != std::floor(count))
        continue;
      std::string text = inUnit(reading, unit, digits);
      if (valueOf(text, reading.measure) == reading.value &&
          !StringRef(text).contains("e+"))
        return text;
    }
  }
  return inUnit(reading, units.back(), allDigits);
}

std::string exactNumber(double number) {
  if (number < 0)
    return "-" + exactNumber(-number);
  return StringRef(exactText({number, Measure::Length})).split(' ').first.str();
}

double shortened(Reading reading) {
  return valueOf(inUnit(reading, unitsFor(reading).front(), shortDigits),
                 reading.measure);
}

std::string briefText(Reading reading) {
  switch (reading.measure) {
  case Measure::Frequency:
    return formatQuantity(Hertz(reading.value));
  case Measure::Energy:
    return formatQuantity(Joules(reading.value));
  case Measure::EnergyPerSize:
    return formatQuantity(Joules(reading.value * 8)) + "/B";
  case Measure::Power:
    return formatQuantity(Watts(reading.value));
  case Measure::Area:
    return formatQuantity(SquareMm(reading.value));
  default:
    return exactText(reading);
  }
}

} // namespace perf
