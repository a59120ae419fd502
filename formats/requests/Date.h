// Dates and times as logs and spreadsheets write them.

#ifndef PERF_FORMATS_REQUESTS_DATE_H
#define PERF_FORMATS_REQUESTS_DATE_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace perf {

struct Date {
  int year = 0, month = 0, day = 0;
  /// `month` and `day` may be the other way round.
  bool eitherOrder = false;
  bool hasSeconds = false;
  /// Since midnight.
  double seconds = 0;
  /// In seconds ahead of UTC.
  std::optional<int> offset;
};

/// Reads a day, and perhaps a time and an offset from UTC. The day need not
/// exist.
std::optional<Date> parseDate(llvm::StringRef text);

/// None if there is no such day.
std::optional<int64_t> daysSince1970(int year, int month, int day);

} // namespace perf

#endif // PERF_FORMATS_REQUESTS_DATE_H
