#include "tools/perf-validate/CsvKind.h"

#include "support/Suggest.h"
#include "support/Words.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

bool CsvInputs::has(StringRef name) const { return !text(name).empty(); }

StringRef CsvInputs::text(StringRef name) const {
  const auto found = columns.find(name);
  if (found == columns.end() || row[found->second].absent())
    return {};
  return row[found->second].text();
}

Expected<CsvCell> CsvInputs::cell(StringRef name) const {
  const auto found = columns.find(name);
  if (found == columns.end())
    return makeError(loc(), "this row needs a column '" + name + "'; add it");
  return row[found->second];
}

Expected<int64_t> CsvInputs::integer(StringRef name, int64_t min,
                                     int64_t max) const {
  Expected<CsvCell> found = cell(name);
  return found ? found->asInteger(min, max) : found.takeError();
}

Expected<double> CsvInputs::number(StringRef name, double min,
                                   double max) const {
  Expected<CsvCell> found = cell(name);
  return found ? found->asNumber(min, max) : found.takeError();
}

Expected<unsigned> CsvInputs::choice(StringRef name,
                                     ArrayRef<StringRef> choices) const {
  Expected<CsvCell> found = cell(name);
  return found ? found->asChoice(choices) : found.takeError();
}

StringRef CsvInputs::word(StringRef name, ArrayRef<StringRef> choices) const {
  for (const StringRef each : choices)
    if (is(name, each))
      return each;
  guess(name, choices.front());
  return choices.front();
}

void CsvInputs::guess(StringRef name, StringRef taken) const {
  if (guesses && has(name))
    guesses->try_emplace(("the " + name + " '" + text(name) +
                          "' is not known, and is taken as '" + taken + "'")
                             .str(),
                         llvm::cantFail(cell(name)).loc());
}

Error CsvInputs::readCounts(
    std::initializer_list<std::pair<StringRef, int64_t *>> counts,
    int64_t max) const {
  for (const auto &[name, count] : counts)
    if (has(name))
      if (Error error = integer(name, 1, max).moveInto(*count))
        return error;
  return Error::success();
}

Error CsvInputs::readFlag(StringRef name, bool &flag) const {
  return has(name) ? llvm::cantFail(cell(name)).asBool().moveInto(flag)
                   : Error::success();
}

static Expected<llvm::StringMap<unsigned>> findInputs(const CsvTable &table,
                                                      const CsvKind &kind) {
  llvm::StringMap<unsigned> columns;
  for (const StringRef name : kind.required)
    if (Error error = table.require(name).moveInto(columns[name]))
      return error;
  for (const StringRef name : kind.optional)
    if (const std::optional<unsigned> column = table.find(name))
      columns[name] = *column;
  return columns;
}

/// Any column is allowed, so a slip in an optional one's name would pass.
static void noteUnread(const CsvTable &table, ArrayRef<StringRef> known,
                       Outcome &outcome) {
  // A shorter name is near too many others.
  constexpr size_t shortest = 5;
  std::vector<StringRef> missing;
  llvm::copy_if(known, std::back_inserter(missing), [&](StringRef name) {
    return name.size() >= shortest && !table.find(name);
  });
  std::vector<std::string> unread;
  for (const unsigned column : llvm::seq(table.width())) {
    const CsvCell cell = table.header()[column];
    if (llvm::any_of(known, [&](StringRef name) {
          return sameColumn(name, cell.text());
        }))
      continue;
    StringRef typed = cell.text();
    if (!typed.empty() && typed != "error")
      unread.push_back(typed.str());
    if (typed.consume_back_insensitive("size"))
      typed = typed.rtrim(" _-");
    if (const std::optional<StringRef> near = closestMatch(typed, missing))
      outcome.warnings.push_back(
          {cell.loc(), ("the column '" + cell.text() +
                        "' is not read; did you mean '" + *near + "'?")
                           .str()});
  }
  constexpr size_t mostNamed = 40;
  if (!unread.empty())
    outcome.unread = firstFew(unread, mostNamed);
}

static Error compare(StringRef quantity, const CsvValue &value,
                     const CsvCell &cell, ArrayRef<std::string> groups,
                     Outcome &outcome) {
  const auto *integer = std::get_if<int64_t>(&value);
  const auto *number = std::get_if<double>(&value);
  if ((!integer && !number) || cell.absent())
    return Error::success();
  // A count such as "1,024" can be read in only one way.
  if (integer) {
    if (const std::optional<int64_t> count =
            llvm::expectedToOptional(cell.asInteger(1))) {
      outcome.comparisons.push_back(
          {quantity.str(), groups, double(*integer), double(*count)});
      return Error::success();
    }
  }
  Expected<double> measured = cell.asNumber(0);
  if (!measured)
    return measured.takeError();
  if (*measured > 0)
    outcome.comparisons.push_back({quantity.str(), groups,
                                   number ? *number : double(*integer),
                                   *measured});
  return Error::success();
}

Expected<Outcome> runCsvTable(StringRef path, const CsvKind &kind) {
  const auto known =
      llvm::to_vector_of<StringRef>(llvm::concat<const StringRef>(
          kind.required, kind.optional, kind.outputs));
  Expected<CsvTable> table = CsvTable::read(path, known);
  if (!table)
    return table.takeError();
  Expected<llvm::StringMap<unsigned>> inputs = findInputs(*table, kind);
  if (!inputs)
    return inputs.takeError();
  if (table->size() == 0)
    return makeError(table->header().loc(),
                     "the table has no rows; add some below this header");
  if (table->size() > maxTableRows)
    return tooManyRows((*table)[maxTableRows].loc());
  const auto measured = llvm::to_vector(llvm::map_range(
      kind.outputs, [&](StringRef name) { return table->find(name); }));

  Outcome outcome;
  outcome.rows = table->size();
  noteUnread(*table, known, outcome);
  CsvInputs::Guesses guesses;
  // Each row has its outputs, and then its reason.
  const size_t stride = kind.outputs.size() + 1;
  std::vector<CsvValue> values(stride * table->size());
  for (const auto [index, row] : llvm::enumerate(table->rows())) {
    const auto written =
        llvm::MutableArrayRef(values).slice(index * stride, stride);
    Expected<CsvPrediction> predicted = kind.predict({row, *inputs, &guesses});
    if (!predicted) {
      outcome.failures.push_back({row.loc(), reasonOf(predicted.takeError())});
      written.back() = outcome.failures.back().message;
      continue;
    }
    const size_t first = outcome.comparisons.size();
    for (const auto [name, value, column] :
         llvm::zip_equal(kind.outputs, predicted->values, measured))
      if (column)
        if (Error error =
                compare(name, value, row[*column], predicted->groups, outcome))
          return error;
    if (first < outcome.comparisons.size() &&
        outcome.comparisons[first].quantity == kind.outputs.front())
      outcome.comparisons[first].interval = predicted->interval;
    llvm::move(predicted->values, written.begin());
  }
  for (const auto &[message, loc] : guesses)
    outcome.warnings.push_back({loc, message});

  auto columns = llvm::to_vector_of<StringRef>(kind.outputs);
  if (!outcome.failures.empty() || table->find("error"))
    columns.push_back("error");
  outcome.predictions = rewriteCsv(*table, columns, [&](size_t row) {
    return ArrayRef(values).slice(row * stride, stride);
  });
  return outcome;
}

Expected<std::vector<Measurement>>
readMeasurements(StringRef path, ArrayRef<StringRef> required,
                 ArrayRef<StringRef> optional, StringRef measured,
                 llvm::function_ref<Error(const CsvInputs &)> read) {
  // A row's prediction is its number, which pairs it with its measurement.
  double count = 0;
  const auto number = [&](const CsvInputs &row) -> Expected<CsvPrediction> {
    if (Error error = read(row))
      return error;
    return CsvPrediction{{count++}};
  };
  Expected<Outcome> outcome =
      runCsvTable(path, {required, optional, measured, number});
  if (!outcome)
    return outcome.takeError();
  std::vector<Measurement> measurements;
  for (const Comparison &comparison : outcome->comparisons)
    measurements.push_back({size_t(comparison.predicted), comparison.measured});
  if (!measurements.empty())
    return measurements;
  if (!outcome->failures.empty())
    return makeError(outcome->failures.front().loc,
                     outcome->failures.front().message);
  return makeError({path.str()},
                   "there is nothing to fit; give times in a column '" +
                       measured + "'");
}

} // namespace perf::validate
