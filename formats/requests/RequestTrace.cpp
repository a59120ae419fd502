#include "formats/requests/RequestTrace.h"

#include "cost-models/serving/Generate.h"
#include "formats/Json.h"
#include "formats/JsonLines.h"
#include "formats/requests/Date.h"
#include "support/Csv.h"
#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <cmath>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;
namespace json = llvm::json;

namespace perf {

using namespace serving;

namespace {
struct Kind {
  /// The arrival, the prompt's tokens and the answer's.
  std::array<StringRef, 3> columns;
  /// In seconds, of times that are numbers; 0 if the format has dates.
  double unit;
};

/// Locations are costly, so they are made only when they are needed.
using Place = llvm::function_ref<SourceLoc()>;

/// Gathers rows. Their times are settled last, as any row may tell how the
/// others are to be read.
class Builder {
public:
  Builder(const Kind &kind, const RequestTraceOptions &options)
      : kind(kind), options(options) {}

  /// Room that is never used takes no memory, and room that doubles is copied.
  void expectHashes(size_t count) {
    load.segments.reserve(std::min<size_t>(count, 1U << 25));
  }
  Error addNumber(double time, Place place);
  Error addDate(const Date &date, StringRef text, Place place);
  /// These two complete the request whose time was added last.
  void setLengths(int64_t input, int64_t output);
  Error setHashes(const json::Value &hashes, Place place);
  Expected<Load> finish();

private:
  Error addRequest(bool isDate, double time, Place place);
  Expected<double> unitOfNumbers(double first, double last) const;
  Error settleDates();

  const Kind &kind;
  RequestTraceOptions options;
  Load load;
  SourceLoc start;
  bool hasDates = false, hasSeconds = false;
  bool hasLocalTime = false, hasOffset = false;
  /// The first date's day, from which times count to keep their fractions.
  int64_t origin = 0;
  /// Arrivals hold the month-first reading, and this the other. A date that
  /// does not exist is NaN.
  std::vector<double> dayFirstTimes;
  /// The first row that rules out each reading, month-first and day-first.
  std::array<std::optional<SourceLoc>, 2> ruledOut;
  /// The first row whose time since the first depends on the reading.
  std::optional<Note> doubt;
};
} // namespace

static constexpr Kind kinds[] = {
    {{"TIMESTAMP", "ContextTokens", "GeneratedTokens"}, 0},
    {{"timestamp", "input_length", "output_length"}, 1e-3},
    {{"arrived_at", "num_prefill_tokens", "num_decode_tokens"}, 1},
    {{"queued_s", "input_tokens", "output_tokens"}, 1}};
static constexpr StringRef hashColumn = "hash_ids";
static constexpr int32_t tokensPerHash = 512;
static constexpr int secondsPerDay = 86'400;
static constexpr double latestTime = 1e19;
static constexpr StringRef aTime =
    "a number, or a date and time such as 2023-11-16 18:17:03.979";

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

Error Builder::addRequest(bool isDate, double time, Place place) {
  if (load.requests.empty()) {
    start = place();
    hasDates = isDate;
  }
  if (isDate != hasDates)
    return makeError(place(),
                     "this trace has both dates and numbers for times; write "
                     "them all in one way",
                     {{start, "its first time is here"}});
  load.requests.push_back({.arrival = Seconds(time)});
  return Error::success();
}

Error Builder::addNumber(double time, Place place) {
  return addRequest(/*isDate=*/false, time, place);
}

Error Builder::addDate(const Date &date, StringRef text, Place place) {
  std::array<std::optional<int64_t>, 2> days;
  days.fill(daysSince1970(date.year, date.month, date.day));
  if (date.eitherOrder) {
    days[1] = daysSince1970(date.year, date.day, date.month);
    if (options.dayFirst)
      days.fill(std::optional(days[*options.dayFirst ? 1 : 0]));
  }
  if (!days[0] && !days[1])
    return makeError(place(),
                     "there is no such day as '" + text + "'; correct it" +
                         (options.dayFirst ? ", or 'date_order'" : ""));
  if (load.requests.empty())
    origin = days[0].value_or(days[1].value_or(0));
  std::array<double, 2> times{NAN, NAN};
  for (const int order : {0, 1}) {
    if (const std::optional<int64_t> day = days[order])
      times[order] =
          double((*day - origin) * secondsPerDay - date.offset.value_or(0)) +
          date.seconds;
    else if (!ruledOut[order])
      ruledOut[order] = place();
  }
  if (ruledOut[0] && ruledOut[1])
    return makeError(
        place(),
        "some dates have the day first and some the month, as '" + text +
            "' has; write them all as year-month-day",
        {{*ruledOut[days[0] ? 0 : 1], "this one has the other order"}});
  hasSeconds |= date.hasSeconds;
  hasLocalTime |= !date.offset;
  hasOffset |= date.offset.value_or(0) != 0;
  if (hasLocalTime && hasOffset)
    return makeError(place(), "some times have an offset from UTC and some "
                              "have none; give each one, or none");
  if (Error error = addRequest(/*isDate=*/true, times[0], place))
    return error;
  dayFirstTimes.push_back(times[1]);
  if (!doubt && std::abs(times[0] - load.requests[0].arrival.value -
                         (times[1] - dayFirstTimes[0])) > 1)
    doubt = {place(), text.str()};
  return Error::success();
}

void Builder::setLengths(int64_t input, int64_t output) {
  load.requests.back().inputTokens = int32_t(input);
  load.requests.back().outputTokens = int32_t(output);
}

Error Builder::setHashes(const json::Value &hashes, Place place) {
  const auto malformed = [&] {
    return makeError(place(), "expected a list of whole numbers for '" +
                                  hashColumn + "', such as [0, 1, 2]");
  };
  const json::Array *list = hashes.getAsArray();
  if (!list)
    return malformed();
  Request &request = load.requests.back();
  request.firstSegment = load.segments.size();
  request.segments = list->size();
  int32_t left = request.inputTokens;
  for (const json::Value &hash : *list) {
    std::optional<uint64_t> id = hash.getAsUINT64();
    if (!id)
      id = hash.getAsInteger();
    if (uint64_t quoted = 0;
        !id && !hash.getAsString().value_or("").getAsInteger(10, quoted))
      id = quoted;
    if (!id)
      return malformed();
    if (left <= 0)
      return makeError(place(),
                       llvm::formatv("{0} hashes are too many for a prompt of "
                                     "{1} tokens; give one for each {2} tokens",
                                     list->size(), request.inputTokens,
                                     tokensPerHash));
    // Hash tables reserve the highest keys.
    load.segments.push_back({*id & INT64_MAX, std::min(left, tokensPerHash)});
    left -= tokensPerHash;
  }
  return Error::success();
}

Expected<double> Builder::unitOfNumbers(double first, double last) const {
  if (options.timeUnit)
    return options.timeUnit->value;
  // The years 2000 to 2099, as Unix and as spreadsheets count.
  constexpr double unixFirst = 946'684'800, unixLast = 4'102'444'800;
  constexpr double sheetFirst = 36'526, sheetLast = 73'051, longestSheet = 31;
  std::optional<double> unit;
  for (const double each : {1.0, 1e-3, 1e-6, 1e-9})
    if (first * each >= unixFirst && last * each < unixLast)
      unit = each;
  // Milliseconds from the start of a long trace look like Unix's seconds.
  if (unit && (*unit != 1 || kind.unit == 0 || kind.unit == 1))
    return *unit;
  if (!unit && kind.unit > 0)
    return kind.unit;
  if (!unit && first >= sheetFirst && last < sheetLast &&
      last - first <= longestSheet)
    return secondsPerDay;
  return makeError(start, "the unit of the numbers in '" + kind.columns[0] +
                              "' is not clear; give it in the load, as in "
                              "'time_unit: 1 s' or 'time_unit: 1 ms'");
}

Error Builder::settleDates() {
  if (!hasSeconds && load.requests.size() > 1)
    return makeError(start, "these times have no seconds, which a spreadsheet "
                            "may have dropped; use the original file, or save "
                            "them as yyyy-mm-dd hh:mm:ss.000");
  if (doubt && !ruledOut[0] && !ruledOut[1])
    return makeError(doubt->loc,
                     "'" + doubt->message +
                         "' may have the day or the month first; give "
                         "'date_order: day_first' or 'date_order: month_first' "
                         "in the load");
  if (ruledOut[0])
    for (const auto [request, time] : llvm::zip(load.requests, dayFirstTimes))
      request.arrival = Seconds(time);
  return Error::success();
}

Expected<Load> Builder::finish() {
  if (hasDates)
    if (Error error = settleDates())
      return error;
  const auto earlier = [](const Request &a, const Request &b) {
    return a.arrival < b.arrival;
  };
  if (!llvm::is_sorted(load.requests, earlier))
    llvm::stable_sort(load.requests, earlier);
  const double first = load.requests.front().arrival.value;
  Expected<double> unit =
      hasDates ? 1 : unitOfNumbers(first, load.requests.back().arrival.value);
  if (!unit)
    return unit.takeError();
  if (!hasDates && !options.timeUnit)
    load.assumedUnit = Seconds(*unit);
  // Whole nanoseconds make every spelling of a time give the same number.
  for (Request &request : load.requests)
    request.arrival = Seconds(
        std::round((request.arrival.value - first) * *unit * 1e9) / 1e9);
  return std::move(load);
}

//===----------------------------------------------------------------------===//
// Files
//===----------------------------------------------------------------------===//

/// The kind with the most columns that `has` accepts.
static Expected<const Kind &> findKind(llvm::function_ref<bool(StringRef)> has,
                                       const SourceLoc &loc) {
  const auto matches = [&](const Kind &kind) {
    return llvm::count_if(kind.columns, has);
  };
  const Kind &best = *std::ranges::max_element(kinds, {}, matches);
  if (matches(best) >= 2)
    return best;
  std::vector<std::string> known;
  for (const Kind &kind : kinds)
    known.push_back("'" + llvm::join(kind.columns, ",") + "'");
  return makeError(loc,
                   "this is not a trace of requests; it needs the columns " +
                       llvm::join(known, " or "));
}

static Error noRequests(StringRef file) {
  return makeError({file.str(), 1, 1},
                   "this trace has no requests; add a row for each");
}

/// Counts the lines of `text` from `start` that have a digit, as each request
/// has, so that a trace that is too long is refused before it is parsed.
static Error checkLength(StringRef text, const char *start, StringRef file) {
  int64_t requests = 0;
  unsigned number = 0;
  for (const StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line.data() >= start && llvm::any_of(line, llvm::isDigit) &&
        ++requests > maxRequests)
      return makeError({file.str(), number, 1},
                       llvm::formatv("this passes the limit of {0:N} "
                                     "requests; keep a part of the trace",
                                     maxRequests));
  }
  return Error::success();
}

static Error addTime(Builder &builder, const CsvCell &cell) {
  const auto place = [&] { return cell.loc(); };
  if (const std::optional<Date> date = parseDate(cell.text()))
    return builder.addDate(*date, cell.text(), place);
  Expected<double> number = cell.asNumber(-latestTime, latestTime);
  if (number)
    return builder.addNumber(*number, place);
  if (!cell.empty() &&
      cell.text().find_first_not_of("0123456789.,") == StringRef::npos)
    return number.takeError();
  llvm::consumeError(number.takeError());
  return cell.mismatch(aTime);
}

static Error addHashes(Builder &builder, const CsvCell &cell) {
  if (cell.absent())
    return Error::success();
  if (cell.text().size() > maxJsonBytes)
    return cell.error("this list is over the limit of " +
                      Twine(maxJsonBytes >> 20) + " MiB");
  json::Array hashes;
  for (const StringRef item : llvm::split(cell.text().trim("[] "), ','))
    if (int64_t id = 0; !item.trim().getAsInteger(10, id))
      hashes.push_back(id);
    else if (!item.empty())
      hashes.push_back(nullptr);
  return builder.setHashes(std::move(hashes), [&] { return cell.loc(); });
}

static Expected<Load> parseTable(std::string text, StringRef file,
                                 const RequestTraceOptions &options) {
  std::vector<StringRef> names;
  for (const Kind &kind : kinds)
    llvm::append_range(names, kind.columns);
  const CsvHeader header = findCsvHeader(text, names);
  if (header.matches == 0)
    return findKind([](StringRef) { return false; }, {file.str(), 1, 1})
        .takeError();
  if (Error error = checkLength(text, header.line.end(), file))
    return error;
  Expected<CsvTable> table = CsvTable::parse(std::move(text), file, names);
  if (!table)
    return table.takeError();
  Expected<const Kind &> kind =
      findKind([&](StringRef name) { return table->find(name).has_value(); },
               table->header().loc());
  if (!kind)
    return kind.takeError();
  std::array<unsigned, 3> columns{};
  for (const auto [column, name] : llvm::zip(columns, kind->columns))
    if (Error error = table->require(name).moveInto(column))
      return error;
  if (table->size() == 0)
    return noRequests(file);

  const std::optional<unsigned> hashes = table->find(hashColumn);
  Builder builder(*kind, options);
  for (const CsvRow row : table->rows()) {
    if (Error error = addTime(builder, row[columns[0]]))
      return error;
    std::array<int64_t, 2> tokens{};
    for (const int side : {0, 1})
      if (Error error = row[columns[side + 1]]
                            .asInteger(1, maxRequestTokens)
                            .moveInto(tokens[side]))
        return error;
    builder.setLengths(tokens[0], tokens[1]);
    if (hashes)
      if (Error error = addHashes(builder, row[*hashes]))
        return error;
  }
  return builder.finish();
}

/// The value of `key` in any spelling; null if it has none.
static const json::Value *field(const JsonLine &line, StringRef key) {
  const json::Value *value = line.object.get(key);
  for (auto entry = line.object.begin(); !value && entry != line.object.end();
       ++entry)
    if (sameColumn(entry->first, key))
      value = &entry->second;
  return value && !value->getAsNull() ? value : nullptr;
}

/// A number may be in quotes.
static std::optional<double> numberIn(const json::Value *value) {
  if (!value)
    return std::nullopt;
  if (const std::optional<StringRef> text = value->getAsString())
    if (double number = 0; !text->trim().getAsDouble(number))
      return number;
  return value->getAsNumber();
}

static Error addLine(Builder &builder, const Kind &kind, const JsonLine &line) {
  const auto place = [&] { return line.loc; };
  const auto mismatch = [&](StringRef key, const Twine &wanted) {
    const json::Value *value = field(line, key);
    return makeError(
        line.loc, "expected " + wanted + " for '" + key + "', found " +
                      (value ? llvm::formatv("{0}", *value).str().substr(0, 80)
                             : "nothing"));
  };
  const json::Value *time = field(line, kind.columns[0]);
  const StringRef text = time ? time->getAsString().value_or("").trim() : "";
  const std::optional<Date> date = parseDate(text);
  const double number = numberIn(time).value_or(NAN);
  if (!date && !(std::abs(number) <= latestTime))
    return mismatch(kind.columns[0], aTime);
  if (Error error = date ? builder.addDate(*date, text, place)
                         : builder.addNumber(number, place))
    return error;
  std::array<int64_t, 2> tokens{};
  for (const int side : {0, 1}) {
    const StringRef key = kind.columns[side + 1];
    const double count = numberIn(field(line, key)).value_or(0);
    if (count < 1 || count > maxRequestTokens || count != std::floor(count))
      return mismatch(key,
                      "a whole number from 1 to " + Twine(maxRequestTokens));
    tokens[side] = int64_t(count);
  }
  builder.setLengths(tokens[0], tokens[1]);
  const json::Value *hashes = field(line, hashColumn);
  return hashes ? builder.setHashes(*hashes, place) : Error::success();
}

static Expected<Load> parseLines(StringRef text, StringRef file,
                                 const RequestTraceOptions &options) {
  if (Error error = checkLength(text, text.begin(), file))
    return error;
  const Kind *kind = nullptr;
  std::optional<Builder> builder;
  if (Error error = forEachJsonLine(text, file, [&](JsonLine line) -> Error {
        if (!builder) {
          Expected<const Kind &> found = findKind(
              [&](StringRef key) { return field(line, key) != nullptr; },
              line.loc);
          if (!found)
            return found.takeError();
          kind = &*found;
          builder.emplace(*kind, options);
          if (field(line, hashColumn))
            builder->expectHashes(text.count(','));
        }
        return addLine(*builder, *kind, line);
      }))
    return error;
  if (!builder)
    return noRequests(file);
  return builder->finish();
}

Expected<Load> parseRequestTrace(std::string text, StringRef file,
                                 const RequestTraceOptions &options) {
  const StringRef content = StringRef(text).ltrim();
  if (content.empty() || content.starts_with("{") ||
      content.take_front(1024).contains("\n{") ||
      (content.starts_with("[") &&
       content.drop_front().ltrim().starts_with("{")))
    return parseLines(text, file, options);
  return parseTable(std::move(text), file, options);
}

Expected<Load> readRequestTrace(StringRef path,
                                const RequestTraceOptions &options) {
  Expected<std::string> text = readTextFile(path, maxCsvBytes);
  if (!text)
    return text.takeError();
  return parseRequestTrace(std::move(*text), path, options);
}

} // namespace perf
