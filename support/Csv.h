// Tables as people and spreadsheets save them.

#ifndef PERF_SUPPORT_CSV_H
#define PERF_SUPPORT_CSV_H

#include "support/Error.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace perf {

inline constexpr uint64_t maxCsvBytes = 1U << 30;
inline constexpr unsigned maxCsvColumns = 16'384;
/// The header is among this many first lines.
inline constexpr unsigned maxCsvHeaderLine = 100;

/// Whether two columns' names are the same but for case, spaces, '_', '-' and
/// brackets: "Time (us)" is "time_us". A micro sign is a 'u'.
bool sameColumn(llvm::StringRef a, llvm::StringRef b);

struct CsvHeader {
  /// A part of the text that was searched.
  llvm::StringRef line;
  char separator = ',';
  /// How many of the names that were sought it has; 0 if no line has any.
  unsigned matches = 0;
};

/// The first line that has the most of `columns`, between commas, semicolons,
/// tabs or bars. Its time does not depend on the length of `text`.
CsvHeader findCsvHeader(llvm::StringRef text,
                        llvm::ArrayRef<llvm::StringRef> columns);

class CsvTable;

/// A view of one cell, valid until its table is moved or destroyed. Every
/// getter's error is located, and says what was expected.
class CsvCell {
public:
  /// Without its quotes and the spaces around it.
  llvm::StringRef text() const;
  bool empty() const { return text().empty(); }
  /// Whether it is empty, or says so as R, pandas or a spreadsheet does.
  bool absent() const;
  SourceLoc loc() const;

  /// A number may have a decimal comma, and digits in groups of three. Where
  /// "1,234" could be either, the other numbers of its column decide, then
  /// those of the table. If none does, it is an error.
  llvm::Expected<double>
  asNumber(double min = std::numeric_limits<double>::lowest(),
           double max = std::numeric_limits<double>::max()) const;
  /// As `asNumber`, but exact. "32.0" is whole, and so is "1.2E+03". From 1e11
  /// on, an exponent is refused, as it may hide lost digits.
  llvm::Expected<int64_t>
  asInteger(int64_t min = std::numeric_limits<int64_t>::min(),
            int64_t max = std::numeric_limits<int64_t>::max()) const;
  llvm::Expected<bool> asBool() const;
  /// The index of the text in `choices`, compared by `sameColumn`.
  llvm::Expected<unsigned>
  asChoice(llvm::ArrayRef<llvm::StringRef> choices) const;

  llvm::Error error(const llvm::Twine &message) const;
  /// "expected <wanted> for '<column>', found ...".
  llvm::Error mismatch(const llvm::Twine &wanted) const;

private:
  friend class CsvRow;
  CsvCell(const CsvTable &table, size_t row, unsigned column)
      : table(&table), row(row), column(column) {}
  /// The text as `std::from_chars` reads it, if it is a number at all.
  llvm::Expected<std::string> plainNumber(bool whole) const;

  const CsvTable *table;
  size_t row;
  unsigned column;
};

/// A view of one row, valid as long as a cell is.
class CsvRow {
public:
  CsvRow(const CsvTable &table, size_t index) : table(&table), index(index) {}

  /// A cell past the row's end is empty.
  CsvCell operator[](unsigned column) const { return {*table, index, column}; }
  SourceLoc loc() const { return (*this)[0].loc(); }

private:
  const CsvTable *table;
  size_t index;
};

/// A header and the rows below it. It takes the room of its text, and four
/// bytes more for each cell. Any number of threads may read it.
class CsvTable {
public:
  /// What becomes of a cell to the right of the header's last name.
  enum class Unnamed : uint8_t { Refuse, Keep };

  /// Parses `text`, which `decodeText` has decoded. `columns` are names that
  /// the caller may look up: they tell the header from a title above it. Empty
  /// rows, rows of dashes, repeats of the header and lines of one cell that
  /// starts with '#' or a Markdown fence are skipped. Fails if no line has any
  /// of `columns`, if the header has one twice, on a quote that is not closed,
  /// or past a limit.
  static llvm::Expected<CsvTable> parse(std::string text, llvm::StringRef file,
                                        llvm::ArrayRef<llvm::StringRef> columns,
                                        Unnamed unnamed = Unnamed::Refuse);
  static llvm::Expected<CsvTable> read(llvm::StringRef path,
                                       llvm::ArrayRef<llvm::StringRef> columns);

  CsvRow header() const { return {*this, 0}; }
  unsigned width() const { return marks.size(); }
  size_t size() const { return records.size() - 1; }
  CsvRow operator[](size_t row) const { return {*this, row + 1}; }
  auto rows() const {
    return llvm::map_range(llvm::seq(size()),
                           [this](size_t row) { return (*this)[row]; });
  }

  /// The first column of this name, compared by `sameColumn`. Look it up once,
  /// and not for each row.
  std::optional<unsigned> find(llvm::StringRef name) const;
  /// As `find`, but a missing column is an error that names any near miss.
  llvm::Expected<unsigned> require(llvm::StringRef name) const;

  char separator() const { return between; }
  /// The one that its numbers show, or else the usual one for its separator.
  char decimalMark() const;

private:
  friend class CsvCell;
  struct Record {
    uint32_t line, firstCell, cells;
  };
  CsvTable() = default;
  llvm::Error split(size_t start, Unnamed unnamed);
  llvm::Error admit(Unnamed unnamed);
  void findDecimalMarks();
  llvm::StringRef cellText(size_t record, unsigned column) const;

  std::string text, file;
  char between = ',';
  /// The header comes first.
  std::vector<Record> records;
  /// Where each cell starts in `text`. After a record's cells comes the place
  /// where one more would.
  std::vector<uint32_t> starts;
  /// The text of each cell with doubled quotes, by its start.
  llvm::DenseMap<uint32_t, std::string> unquoted;
  /// The decimal marks that each column shows, and all of them together.
  std::vector<uint8_t> marks;
  uint8_t allMarks = 0;
};

/// What is written in a cell. The first alternative is an empty one.
using CsvValue = std::variant<std::monostate, int64_t, double, std::string>;

/// `text` as a cell that any spreadsheet shows as text: what it would take for
/// a formula gets a ' in front.
std::string csvText(llvm::StringRef text, char separator = ',');

/// One line of a table. Numbers have the fewest digits that read back exactly.
std::string csvLine(llvm::ArrayRef<CsvValue> cells, char separator = ',',
                    char decimalMark = '.');

/// The header and rows of `table`, with its separator and its decimal mark. The
/// cells of `columns`, which are added where it lacks them, are those that
/// `valuesOf` gives for each row's index.
std::string
rewriteCsv(const CsvTable &table, llvm::ArrayRef<llvm::StringRef> columns,
           llvm::function_ref<llvm::ArrayRef<CsvValue>(size_t)> valuesOf);

} // namespace perf

#endif // PERF_SUPPORT_CSV_H
