// Splits text into a table's rows and cells.

#include "support/Csv.h"

#include "support/Files.h"
#include "support/QuantityText.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

/// Takes off white space, no-break spaces included.
static StringRef trimmed(StringRef text) {
  const auto isSpace = [](char letter) { return uint8_t(letter) <= ' '; };
  while (true) {
    if (!text.empty() && isSpace(text.front()))
      text = text.drop_front();
    else if (!text.empty() && isSpace(text.back()))
      text = text.drop_back();
    else if (!text.consume_front("\u00A0") && !text.consume_back("\u00A0"))
      return text;
  }
}

/// The text of a cell as it stands in the file. Doubled quotes stay doubled.
static StringRef bare(StringRef cell) {
  cell = trimmed(cell);
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
    return trimmed(cell.drop_front().drop_back());
  return cell;
}

/// Takes the next letter that counts in a column's name; 0 at its end.
static char takeLetter(StringRef &name) {
  while (!name.empty()) {
    const char letter = name.front();
    if (!llvm::isASCII(letter)) {
      if (name.consume_front("\u00B5") || name.consume_front("\u03BC"))
        return 'u';
      if (name.consume_front("\u00A0"))
        continue;
    }
    name = name.drop_front();
    if (!llvm::is_contained({' ', '_', '-', '(', ')', '[', ']'}, letter))
      return llvm::toLower(letter);
  }
  return 0;
}

bool sameColumn(StringRef a, StringRef b) {
  while (true) {
    const char letter = takeLetter(a);
    if (letter != takeLetter(b))
      return false;
    if (letter == 0)
      return true;
  }
}

CsvHeader findCsvHeader(StringRef text, ArrayRef<StringRef> columns) {
  CsvHeader best;
  text = text.take_front(1 << 20);
  for (unsigned number = 0; number < maxCsvHeaderLine && !text.empty();
       ++number) {
    const auto [line, rest] = text.split('\n');
    text = rest;
    for (const char separator : {',', ';', '\t', '|'}) {
      llvm::SmallVector<StringRef, 32> cells;
      line.split(cells, separator, maxCsvColumns);
      const unsigned matches = llvm::count_if(columns, [&](StringRef name) {
        return llvm::any_of(cells, [&](StringRef cell) {
          return sameColumn(bare(cell), name);
        });
      });
      if (matches > best.matches)
        best = {line, separator, matches};
    }
  }
  return best;
}

StringRef CsvTable::cellText(size_t record, unsigned column) const {
  const Record &row = records[record];
  if (column >= row.cells)
    return {};
  const uint32_t *start = &starts[row.firstCell + column];
  if (!unquoted.empty())
    if (const auto found = unquoted.find(*start); found != unquoted.end())
      return trimmed(found->second);
  return bare(StringRef(text).slice(start[0], start[1] - 1));
}

StringRef CsvCell::text() const { return table->cellText(row, column); }

SourceLoc CsvCell::loc() const {
  const CsvTable::Record &record = table->records[row];
  const uint32_t *starts = &table->starts[record.firstCell];
  size_t place = starts[record.cells] - 1;
  if (column < record.cells)
    place = table->text.find_first_not_of(' ', starts[column]);
  const StringRef before = StringRef(table->text).slice(starts[0], place);
  // With no line break, `rfind` gives the position before the first.
  return {table->file, unsigned(record.line + before.count('\n')),
          unsigned(before.size() - before.rfind('\n'))};
}

/// Keeps the last record, less its empty last cells, or else drops it.
Error CsvTable::admit(Unnamed unnamed) {
  const size_t index = records.size() - 1;
  const Record record = records.back();
  unsigned filled = record.cells;
  while (filled > 0 && cellText(index, filled - 1).empty())
    --filled;
  const auto repeatsHeader = [&] {
    return llvm::all_of(llvm::seq(width()), [&](unsigned column) {
      return cellText(index, column) == cellText(0, column);
    });
  };
  const bool isBlank = llvm::all_of(llvm::seq(filled), [&](unsigned column) {
    return llvm::all_of(cellText(index, column), [](char letter) {
      return letter == '-' || letter == ':';
    });
  });
  const StringRef first = cellText(index, 0);
  const bool isComment = record.cells == 1 && width() > 1 &&
                         (first.starts_with("#") || first.starts_with("```"));
  if (index > 0 && (isBlank || isComment || repeatsHeader())) {
    starts.resize(record.firstCell);
    records.pop_back();
  } else if (filled > width()) {
    if (index > 0 && unnamed == Unnamed::Refuse)
      return CsvRow(*this, index)[filled - 1].error(
          "this row has " + Twine(filled) + " cells, and the header has " +
          Twine(width()) +
          "; name the column, or put quotes round a cell that holds the "
          "separator");
    marks.resize(filled);
  }
  return Error::success();
}

Error CsvTable::split(size_t start, Unnamed unnamed) {
  // The text ends with a line break, which stops every scan.
  const char *const first = text.data();
  const char *const end = first + text.size();
  const char *at = first + start;
  uint32_t line = 1 + std::count(first, at, '\n');
  const auto errorAt = [&](const char *place, const Twine &message) {
    const StringRef before(first, place - first);
    return makeError({file, unsigned(before.count('\n') + 1),
                      unsigned(before.size() - before.rfind('\n'))},
                     message);
  };
  const auto skipSpaces = [&] {
    while (*at == ' ' || (*at == '\t' && between != '\t'))
      ++at;
  };
  while (at != end) {
    Record record{line++, uint32_t(starts.size()), 0};
    do {
      if (++record.cells > maxCsvColumns)
        return errorAt(at, "this passes the limit of " + Twine(maxCsvColumns) +
                               " columns");
      starts.push_back(at - first);
      skipSpaces();
      if (*at != '"') {
        while (*at != between && *at != '\n')
          ++at;
        continue;
      }
      const char *const open = at;
      std::string plain;
      const char *part = open + 1;
      for (at = std::find(part, end, '"'); at != end && at[1] == '"';
           at = std::find(part, end, '"')) {
        plain.append(part, at + 1);
        part = at + 2;
      }
      if (at == end)
        return errorAt(open, "this quote is never closed; close it, or write "
                             "it twice inside a quoted cell");
      if (!plain.empty())
        unquoted[starts.back()] = plain.append(part, at);
      line += std::count(open, at++, '\n');
      skipSpaces();
      if (*at != between && *at != '\n')
        return errorAt(open, "this cell goes on after its closing quote; write "
                             "a quote inside a quoted cell twice");
    } while (*at++ != '\n');
    starts.push_back(at - first);
    records.push_back(record);
    if (Error error = admit(unnamed))
      return error;
  }
  return Error::success();
}

Expected<CsvTable> CsvTable::parse(std::string text, StringRef file,
                                   ArrayRef<StringRef> columns,
                                   Unnamed unnamed) {
  if (text.size() > maxCsvBytes)
    return makeError({file.str()},
                     "this table is over the limit of " +
                         formatQuantity(Bytes(double(maxCsvBytes))));
  CsvTable table;
  table.text = std::move(text);
  table.file = file.str();
  if (!StringRef(table.text).ends_with("\n"))
    table.text += '\n';
  const CsvHeader header = findCsvHeader(table.text, columns);
  if (header.matches == 0)
    return makeError({table.file, 1, 1},
                     "expected a header row with columns such as " +
                         quotedList(columns.take_front(4)) +
                         ", between commas, semicolons or tabs");
  table.between = header.separator;
  if (Error error =
          table.split(header.line.data() - table.text.data(), unnamed))
    return error;
  for (const StringRef name : columns)
    if (const std::optional<unsigned> first = table.find(name))
      for (const unsigned later : llvm::seq(*first + 1, table.width()))
        if (sameColumn(table.header()[later].text(), name))
          return makeError(
              table.header()[later].loc(),
              "the column '" + name + "' is given twice; remove or rename one",
              {{table.header()[*first].loc(), "it is first given here"}});
  table.findDecimalMarks();
  return table;
}

Expected<CsvTable> CsvTable::read(StringRef path, ArrayRef<StringRef> columns) {
  Expected<std::string> text = readTextFile(path, maxCsvBytes);
  if (!text)
    return text.takeError();
  return parse(std::move(*text), path, columns);
}

std::optional<unsigned> CsvTable::find(StringRef name) const {
  for (const unsigned column : llvm::seq(width()))
    if (sameColumn(cellText(0, column), name))
      return column;
  return std::nullopt;
}

Expected<unsigned> CsvTable::require(StringRef name) const {
  if (const std::optional<unsigned> column = find(name))
    return *column;
  const std::string cause = "the table needs a column '" + name.str() + "'; ";
  const auto names = llvm::to_vector(llvm::map_range(
      llvm::seq(width()), [&](unsigned each) { return cellText(0, each); }));
  if (const std::optional<StringRef> near = closestMatch(name, names))
    return header()[*find(*near)].error(cause + "add it, or rename '" + *near +
                                        "'");
  return makeError(header().loc(), cause + "add it");
}

} // namespace perf
