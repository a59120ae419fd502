// A figure as a person reads it.

#ifndef PERF_EXPLORE_SWEEP_FIGURETEXT_H
#define PERF_EXPLORE_SWEEP_FIGURETEXT_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace perf::explore {

/// `value` in the unit that suits the figure called `name`: "3.51 ms".
std::string figureText(llvm::StringRef name, std::optional<double> value);

} // namespace perf::explore

#endif // PERF_EXPLORE_SWEEP_FIGURETEXT_H
