// Reads and writes what stands in a table's cells.

#include "support/Csv.h"
#include "support/QuantityText.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <charconv>
#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

/// Sets of decimal marks.
static constexpr uint8_t point = 1, comma = 2;

/// `text` with no groups and a decimal point, if it is a number whose decimal
/// mark is `mark`.
static std::optional<std::string> spelledWith(StringRef text, char mark) {
  std::string plain;
  const auto takeDigits = [&] {
    const StringRef digits = text.take_while(llvm::isDigit);
    text = text.drop_front(digits.size());
    plain += digits;
    return digits;
  };
  if (text.consume_front("-") || text.consume_front("\u2212"))
    plain += '-';
  else
    text.consume_front("+");
  const StringRef lead = takeDigits();
  if (!lead.empty() && lead.size() <= 3 && lead[0] != '0')
    for (const StringRef group :
         {mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019"})
      while (text.consume_front(group))
        if (takeDigits().size() != 3)
          return std::nullopt;
  bool hasDigits = !lead.empty();
  if (text.consume_front(StringRef(&mark, 1))) {
    plain += '.';
    hasDigits |= !takeDigits().empty();
  }
  if (text.consume_front_insensitive("e")) {
    plain += text.starts_with("-") ? "e-" : "e";
    if (!text.consume_front("-"))
      text.consume_front("+");
    if (takeDigits().empty())
      return std::nullopt;
  }
  if (!hasDigits || !text.empty())
    return std::nullopt;
  return plain;
}

/// The decimal mark that `text` must have if it is a number, or else 0.
static uint8_t markOf(StringRef text) {
  if (llvm::none_of(text, [](char each) { return each == '.' || each == ','; }))
    return 0;
  const bool withPoint = spelledWith(text, '.').has_value();
  const bool withComma = spelledWith(text, ',').has_value();
  return withPoint == withComma ? 0 : withPoint ? point : comma;
}

void CsvTable::findDecimalMarks() {
  // Between commas, only a quoted number can have one.
  if (between == ',' && !StringRef(text).contains('"')) {
    allMarks = point;
    return;
  }
  for (size_t record = 1; record < records.size(); ++record)
    for (const unsigned column :
         llvm::seq(std::min(records[record].cells, width())))
      allMarks |= marks[column] |= markOf(cellText(record, column));
}

char CsvTable::decimalMark() const {
  if (allMarks == point || between == ',')
    return '.';
  return allMarks == comma || between == ';' ? ',' : '.';
}

/// `plain` without a fraction of zeros.
static StringRef wholePart(StringRef plain) {
  const auto [whole, fraction] = plain.split('.');
  return fraction.ltrim('0').empty() ? whole : plain;
}

Expected<std::string> CsvCell::plainNumber(bool whole) const {
  const StringRef written = text();
  std::optional<std::string> withPoint = spelledWith(written, '.');
  const uint8_t shown = column < table->width() ? table->marks[column] : 0;
  const bool hasComma = written.contains(',');
  if (withPoint && !hasComma && table->between == ',' && shown != comma)
    return std::move(*withPoint);
  std::optional<std::string> withComma = spelledWith(written, ',');
  if (!withPoint || !withComma || withPoint == withComma)
    return withPoint ? *withPoint : withComma.value_or("");

  const uint8_t mark = shown ? shown : table->allMarks;
  if (mark == point || (mark == 0 && !hasComma && table->between != ';'))
    return std::move(*withPoint);
  if (mark == comma)
    return std::move(*withComma);
  const std::string &fraction = hasComma ? *withComma : *withPoint;
  const std::string &grouped = hasComma ? *withPoint : *withComma;
  if (whole && wholePart(fraction).contains('.'))
    return grouped;
  return error("'" + written + "' for '" + table->cellText(0, column) +
               "' may mean " + grouped + " or " + fraction + "; write " +
               grouped + " or " +
               (whole ? wholePart(fraction).str() : written.str() + "0"));
}

template <typename T> static bool readAll(StringRef text, T &value) {
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value);
  return status == std::errc() && end == text.end();
}

Expected<double> CsvCell::asNumber(double min, double max) const {
  Expected<std::string> plain = plainNumber(/*whole=*/false);
  if (!plain)
    return plain.takeError();
  double value = 0;
  if (readAll(*plain, value) && value >= min && value <= max)
    return value;
  if (max != std::numeric_limits<double>::max())
    return mismatch("a number from " + formatNumber(min) + " to " +
                    formatNumber(max));
  if (min != std::numeric_limits<double>::lowest())
    return mismatch("a number of at least " + formatNumber(min));
  return mismatch("a number");
}

Expected<int64_t> CsvCell::asInteger(int64_t min, int64_t max) const {
  int64_t value = 0;
  bool read = readAll(text(), value);
  if (!read) {
    Expected<std::string> plain = plainNumber(/*whole=*/true);
    if (!plain)
      return plain.takeError();
    read = readAll(wholePart(*plain), value);
    // A spreadsheet shows a longer number with an exponent, and rounds it.
    if (double number = 0; !read && readAll(*plain, number) &&
                           std::abs(number) < 1e11 &&
                           number == std::floor(number)) {
      value = int64_t(number);
      read = true;
    }
  }
  if (read && value >= min && value <= max)
    return value;
  if (max != std::numeric_limits<int64_t>::max())
    return mismatch("a whole number from " + Twine(min) + " to " + Twine(max));
  if (min != std::numeric_limits<int64_t>::min())
    return mismatch("a whole number of at least " + Twine(min));
  return mismatch("a whole number");
}

bool CsvCell::absent() const {
  const StringRef written = text();
  return llvm::any_of(
      ArrayRef<StringRef>{"", "-", "na", "n/a", "#n/a", "nan", "null"},
      [&](StringRef word) { return written.equals_insensitive(word); });
}

Expected<bool> CsvCell::asBool() const {
  for (const StringRef word : {"true", "yes"})
    if (text().equals_insensitive(word))
      return true;
  for (const StringRef word : {"false", "no"})
    if (text().equals_insensitive(word))
      return false;
  if (const auto number = llvm::expectedToOptional(asInteger(0, 1)))
    return *number == 1;
  return mismatch("'true' or 'false'");
}

Expected<unsigned> CsvCell::asChoice(ArrayRef<StringRef> choices) const {
  const StringRef written = text();
  for (const auto [index, choice] : llvm::enumerate(choices))
    if (sameColumn(choice, written))
      return index;
  if (written.empty())
    return mismatch(quotedList(choices));
  return error("unknown value '" + written + "' for '" +
               table->cellText(0, column) + "'; " + suggest(written, choices));
}

Error CsvCell::error(const Twine &message) const {
  return makeError(loc(), message);
}

Error CsvCell::mismatch(const Twine &wanted) const {
  const StringRef name = table->cellText(0, column);
  return error("expected " + wanted +
               (name.empty() ? "" : " for '" + name.str() + "'") + ", found " +
               (empty() ? "nothing" : "'" + text().str() + "'"));
}

/// Quotes the cell if it holds a quote, a line break or one of `separators`.
static void appendCell(std::string &line, StringRef text, StringRef separators,
                       bool isText) {
  const bool quoted = llvm::any_of(text, [&](char letter) {
    return letter == '"' || letter == '\n' || letter == '\r' ||
           llvm::is_contained(separators, letter);
  });
  if (quoted)
    line += '"';
  if (isText && text.ltrim(' ').take_front().find_first_of("=+-@\t\r\n") == 0)
    line += '\'';
  for (const char letter : text)
    line.append(letter == '"' ? 2 : 1, letter);
  if (quoted)
    line += '"';
}

/// A spreadsheet may split at any of the usual separators, and so find a
/// formula in the middle of a cell that is not quoted.
static void appendText(std::string &line, StringRef text, char separator) {
  const std::array separators = {',', ';', '\t', separator};
  appendCell(line, text, {separators.data(), separators.size()},
             /*isText=*/true);
}

static void appendValue(std::string &line, const CsvValue &value,
                        char separator, char decimalMark) {
  if (const auto *text = std::get_if<std::string>(&value)) {
    appendText(line, *text, separator);
  } else if (const auto *integer = std::get_if<int64_t>(&value)) {
    line += std::to_string(*integer);
  } else if (const auto *number = std::get_if<double>(&value)) {
    std::array<char, 32> digits{};
    std::string plain(digits.data(),
                      std::to_chars(digits.begin(), digits.end(), *number).ptr);
    // A fourth decimal tells a fraction from a group of digits.
    if (separator == ';' || decimalMark != '.')
      if (plain.find('.') != std::string::npos && markOf(plain) == 0)
        plain += '0';
    llvm::replace(plain, '.', decimalMark);
    appendCell(line, plain, {&separator, 1}, /*isText=*/false);
  }
}

std::string csvText(StringRef text, char separator) {
  std::string cell;
  appendText(cell, text, separator);
  return cell;
}

std::string csvLine(ArrayRef<CsvValue> cells, char separator,
                    char decimalMark) {
  std::string line;
  llvm::interleave(
      cells,
      [&](const CsvValue &cell) {
        appendValue(line, cell, separator, decimalMark);
      },
      [&] { line += separator; });
  return line + '\n';
}

/// Whether a cell can be written as it is, be it text or a number.
static bool isPlain(StringRef cell) {
  return !cell.starts_with("-") && llvm::all_of(cell, [](char letter) {
    return llvm::isAlnum(letter) || letter == '.' || letter == '_' ||
           letter == '-';
  });
}

std::string
rewriteCsv(const CsvTable &table, ArrayRef<StringRef> columns,
           llvm::function_ref<ArrayRef<CsvValue>(size_t)> valuesOf) {
  const char separator = table.separator();
  const char decimalMark = table.decimalMark();
  std::vector<CsvValue> header;
  for (const unsigned column : llvm::seq(table.width()))
    header.emplace_back(table.header()[column].text().str());
  // For each column of the result, which of `columns` it is.
  std::vector<std::optional<unsigned>> replaced(table.width());
  for (const auto [index, name] : llvm::enumerate(columns)) {
    if (const std::optional<unsigned> column = table.find(name)) {
      replaced[*column] = index;
    } else {
      header.emplace_back(name.str());
      replaced.emplace_back(index);
    }
  }

  std::string text = csvLine(header, separator);
  for (const auto [row, cells] : llvm::enumerate(table.rows())) {
    const ArrayRef<CsvValue> values = valuesOf(row);
    for (const auto [column, value] : llvm::enumerate(replaced)) {
      if (value)
        appendValue(text, values[*value], separator, decimalMark);
      else if (const StringRef cell = cells[column].text(); isPlain(cell))
        text += cell;
      else if (spelledWith(cell, '.') || spelledWith(cell, ','))
        appendCell(text, cell, {&separator, 1}, /*isText=*/false);
      else
        appendText(text, cell, separator);
      text += separator;
    }
    text.back() = '\n';
  }
  return text;
}

} // namespace perf
