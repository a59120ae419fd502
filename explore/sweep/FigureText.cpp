#include "explore/sweep/FigureText.h"

#include "passes/system/Outcome.h"

#include "llvm/Support/Format.h"

using llvm::StringRef;

namespace perf::explore {

std::string figureText(StringRef name, std::optional<double> value) {
  using systems::Figure;
  if (!value)
    return "-";
  // A statistic has the unit of what it is taken of.
  for (const StringRef statistic : {".mean", ".p50", ".p90", ".p99"})
    name.consume_back(statistic);
  if (name.ends_with("_w"))
    return formatQuantity(Watts(*value));
  if (name.ends_with("_mm2"))
    return formatQuantity(SquareMm(*value));
  if (name.ends_with("edp"))
    return llvm::formatv("{0} J s", llvm::format("%.3g", *value));
  Figure::Unit unit = Figure::Number;
  if (name.ends_with("_s") && !name.ends_with("_per_s"))
    unit = Figure::Time;
  else if (name.ends_with("_j"))
    unit = Figure::Energy;
  else if (name.ends_with("_bytes"))
    unit = Figure::Size;
  else if (std::abs(*value) < 1e-3)
    return llvm::formatv("{0}", llvm::format("%.3g", *value));
  return systems::figureText(*value, unit);
}

} // namespace perf::explore
