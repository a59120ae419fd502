#include "formats/requests/Date.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <chrono>

using llvm::StringRef;

namespace perf {

static StringRef takeWhile(StringRef &text, bool (*accepts)(char)) {
  const StringRef taken = text.take_while(accepts);
  text = text.drop_front(taken.size());
  return taken;
}

/// Takes at most `most` digits; -1 if there is none.
static int takeNumber(StringRef &text, size_t most) {
  const StringRef digits = text.take_front(most).take_while(llvm::isDigit);
  text = text.drop_front(digits.size());
  int value = digits.empty() ? -1 : 0;
  for (const char digit : digits)
    value = value * 10 + (digit - '0');
  return value;
}

/// Takes the name of a month, and gives its number, or else 0.
static int takeMonth(StringRef &text) {
  static constexpr StringRef names[] = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const StringRef word = text.take_while(llvm::isAlpha);
  if (word.size() >= 3)
    for (const auto [index, name] : llvm::enumerate(names))
      if (name.starts_with_insensitive(word)) {
        text = text.drop_front(word.size());
        return int(index) + 1;
      }
  return 0;
}

static bool takeDay(StringRef &text, Date &date) {
  constexpr StringRef between = " -/.,";
  for (const StringRef name : {"mon", "tue", "wed", "thu", "fri", "sat", "sun"})
    if (text.starts_with_insensitive(name))
      text = text.drop_while(llvm::isAlpha).ltrim(between);
  const size_t lead = text.take_while(llvm::isDigit).size();
  if (lead == 8 && !text.drop_front(lead).starts_with("T"))
    return false;
  const bool dotted = text.drop_front(lead).starts_with(".");
  std::array<int, 3> parts{};
  int named = -1;
  for (int index = 0; index < 3; ++index) {
    if (index > 0) {
      const StringRef rest = text.ltrim(between);
      if (rest.size() == text.size() && lead != 8)
        return false;
      text = rest;
    }
    if (const int month = index < 2 ? takeMonth(text) : 0) {
      parts[index] = month;
      named = index;
      continue;
    }
    parts[index] = takeNumber(text, index == (lead >= 4 ? 0 : 2) ? 4 : 2);
    if (parts[index] < 0)
      return false;
    for (const StringRef ending : {"st", "nd", "rd", "th"})
      text.consume_front(ending);
  }
  if (lead >= 4) {
    date = {parts[0], parts[1], parts[2]};
    return true;
  }
  const bool dayFirst = dotted || named == 1;
  date = {parts[2] + (parts[2] < 100 ? 2000 : 0), parts[dayFirst ? 1 : 0],
          parts[dayFirst ? 0 : 1], !dayFirst && named < 0};
  return true;
}

static bool takeClock(StringRef &text, Date &date) {
  int hour = takeNumber(text, 2);
  text.consume_front(":");
  const int minute = takeNumber(text, 2);
  text.consume_front(":");
  const int second = takeNumber(text, 2);
  date.hasSeconds = second >= 0;
  double fraction = 0;
  if (date.hasSeconds && (text.consume_front(".") || text.consume_front(","))) {
    const StringRef digits = takeWhile(text, llvm::isDigit);
    for (const char digit : llvm::reverse(digits))
      fraction = (fraction + (digit - '0')) / 10;
  }
  text = text.ltrim();
  if (!text.consume_front("\u202F"))
    text.consume_front("\u00A0");
  const bool afternoon = text.consume_front_insensitive("pm") ||
                         text.consume_front_insensitive("p.m.");
  if (afternoon || text.consume_front_insensitive("am") ||
      text.consume_front_insensitive("a.m.")) {
    if (hour < 1 || hour > 12)
      return false;
    hour = hour % 12 + (afternoon ? 12 : 0);
  }
  date.seconds = hour * 3600 + minute * 60 + std::max(second, 0) + fraction;
  return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second <= 60;
}

static bool takeZone(StringRef &text, Date &date) {
  text = text.ltrim();
  for (const StringRef name : {"z", "utc", "gmt"})
    if (text.consume_front_insensitive(name))
      date.offset = 0;
  const bool behind = text.consume_front("-");
  if (!behind && !text.consume_front("+"))
    return true;
  const int hours = takeNumber(text, 2);
  text.consume_front(":");
  const int minutes = std::max(takeNumber(text, 2), 0);
  date.offset = (behind ? -60 : 60) * (hours * 60 + minutes);
  text.consume_front(" UTC");
  return hours >= 0 && hours <= 14 && minutes < 60;
}

std::optional<Date> parseDate(StringRef text) {
  Date date;
  if (!takeDay(text, date))
    return std::nullopt;
  if (text.empty())
    return date;
  const StringRef rest = text.ltrim(" ,Tt_");
  if (rest.size() == text.size())
    return std::nullopt;
  text = rest;
  text.consume_front("at ");
  if (!takeClock(text, date) || !takeZone(text, date) || !text.empty())
    return std::nullopt;
  return date;
}

std::optional<int64_t> daysSince1970(int year, int month, int day) {
  const std::chrono::year_month_day date{std::chrono::year(year),
                                         std::chrono::month(month),
                                         std::chrono::day(day)};
  if (!date.ok())
    return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

} // namespace perf
