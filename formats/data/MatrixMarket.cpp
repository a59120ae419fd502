#include "formats/data/DataFile.h"

#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using llvm::Error;
using llvm::StringRef;
using llvm::Twine;

namespace perf::data {
namespace {

/// With the two bytes of a no-break space.
constexpr StringRef spaces = " \t;\xC2\xA0";
/// The format's own limit. Comments may be longer.
constexpr size_t longestLine = 1024;

class MatrixReader {
public:
  MatrixReader(StringRef text, const std::string &path)
      : rest(text), path(path) {}

  llvm::Expected<sparse::Nonzeros> read();

private:
  Error readBanner();
  Error readSizes();
  Error readEntry();
  /// Takes the next line, with no spaces around it; false at the end.
  bool nextLine();
  /// The same, passing over blank lines and comments.
  bool nextData();
  Error split(size_t count, const Twine &what);
  Error readInteger(StringRef field, int64_t least, int64_t most,
                    const char *what, int64_t &value) const;
  SourceLoc at(StringRef part) const {
    return {path, number, unsigned(part.data() - lineStart) + 1};
  }

  StringRef rest, line;
  const std::string &path;
  const char *lineStart = nullptr;
  unsigned number = 0;
  llvm::SmallVector<StringRef, 5> fields;

  bool isArray = false, isMirrored = false, isSkew = false;
  /// The numbers in one value.
  unsigned parts = 1;
  int64_t rows = 0, columns = 0, entries = 0;
  /// Of the next entry of an array, from 1.
  int64_t row = 1, column = 1;
  sparse::Nonzeros data;
};

} // namespace

bool MatrixReader::nextLine() {
  if (rest.empty())
    return false;
  lineStart = rest.data();
  std::tie(line, rest) = rest.split('\n');
  line = line.trim();
  ++number;
  return true;
}

bool MatrixReader::nextData() {
  while (nextLine())
    if (!line.trim(",;").empty() && line[0] != '%' && line[0] != '#')
      return true;
  return false;
}

/// A comma parts the fields only if nothing else does.
Error MatrixReader::split(size_t count, const Twine &what) {
  const StringRef content = line.split('%').first;
  if (content.size() > longestLine)
    return makeError(at(line), "this line passes the limit of " +
                                   Twine(longestLine) +
                                   " characters; give each entry its own");
  for (const std::string &gaps : {spaces.str(), spaces.str() + ","}) {
    fields.clear();
    llvm::SplitString(content, fields, gaps);
    if (fields.size() == count && llvm::none_of(fields, [](StringRef each) {
          return each.back() == ',';
        }))
      return Error::success();
  }
  return makeError(at(line), "expected " + what + ", found '" +
                                 line.take_front(60) + "'");
}

Error MatrixReader::readInteger(StringRef field, int64_t least, int64_t most,
                                const char *what, int64_t &value) const {
  if (!field.getAsInteger(10, value) && value >= least && value <= most)
    return Error::success();
  return makeError(at(field), Twine("expected ") + what + " from " +
                                  Twine(least) + " to " + Twine(most) +
                                  ", found '" + field.take_front(30) + "'");
}

Error MatrixReader::readBanner() {
  do {
    if (!nextLine())
      return makeError({path, 1, 1},
                       "expected a .npy file, or a Matrix Market file that "
                       "starts as in '%%MatrixMarket matrix coordinate real "
                       "general'");
  } while (!line.starts_with("%") ||
           !line.ltrim("% ").starts_with_insensitive("MatrixMarket"));
  llvm::SplitString(line.ltrim("% ").take_front(longestLine), fields, spaces);
  if (fields.size() < 5)
    return makeError(at(line), "expected a banner such as '%%MatrixMarket "
                               "matrix coordinate real general'");
  const std::vector<StringRef> choices[] = {
      {"matrix"},
      {"coordinate", "array"},
      {"real", "double", "integer", "complex", "pattern"},
      {"general", "symmetric", "skew-symmetric", "hermitian"}};
  for (const auto [field, known] : llvm::zip(llvm::drop_begin(fields), choices))
    if (!llvm::is_contained(known, field.lower()))
      return makeError(at(field), "unknown word '" + field + "'; " +
                                      suggest(field, known));
  isArray = fields[2].equals_insensitive("array");
  parts = fields[3].equals_insensitive("pattern")   ? 0
          : fields[3].equals_insensitive("complex") ? 2
                                                    : 1;
  isMirrored = !fields[4].equals_insensitive("general");
  isSkew = fields[4].equals_insensitive("skew-symmetric");
  if (isArray && parts == 0)
    return makeError(at(fields[3]),
                     "an array lists values; a pattern needs 'coordinate'");
  return Error::success();
}

Error MatrixReader::readSizes() {
  constexpr int64_t largest = (int64_t(1) << 31) - 1;
  if (!nextData())
    return makeError({path, number, 1}, "the file ends before its sizes");
  if (Error error =
          split(isArray ? 2 : 3,
                Twine("the numbers of rows") +
                    (isArray ? " and columns" : ", columns and entries")))
    return error;
  if (Error error = readInteger(fields[0], 1, largest, "rows", rows))
    return error;
  if (Error error = readInteger(fields[1], 1, largest, "columns", columns))
    return error;
  data.shape = {rows, columns};
  data.loc = at(line);
  if (isMirrored && rows != columns)
    return makeError(data.loc, "a symmetric matrix must be square; write "
                               "'general' in the banner");
  if (!isArray)
    return readInteger(fields[2], 0, largest, "entries", entries);
  row += isSkew;
  entries = isMirrored ? rows * (rows + (isSkew ? -1 : 1)) / 2 : rows * columns;
  return Error::success();
}

Error MatrixReader::readEntry() {
  static constexpr const char *values[] = {"no value", "a value",
                                           "the two parts of a value"};
  if (Error error =
          split(parts + (isArray ? 0 : 2),
                Twine(isArray ? "" : "a row, a column and ") + values[parts]))
    return error;
  if (!isArray) {
    if (Error error = readInteger(fields[0], 1, rows, "a row", row))
      return error;
    if (Error error = readInteger(fields[1], 1, columns, "a column", column))
      return error;
  }
  bool isNonzero = parts == 0;
  for (const StringRef field : llvm::ArrayRef(fields).take_back(parts)) {
    // Fortran writes 1.5D+00.
    std::string text = field.lower();
    llvm::replace(text, 'd', 'e');
    llvm::replace(text, ',', '.');
    double value = 0;
    if (!llvm::to_float(text, value))
      return makeError(at(field), "expected a number, found '" +
                                      field.take_front(30) + "'");
    isNonzero |= value != 0;
  }
  if (isNonzero)
    data.places.push_back((row - 1) * columns + column - 1);
  if (isNonzero && isMirrored)
    data.places.push_back((column - 1) * columns + row - 1);
  if (isArray && ++row > rows) {
    ++column;
    row = isMirrored ? column + isSkew : 1;
  }
  return Error::success();
}

llvm::Expected<sparse::Nonzeros> MatrixReader::read() {
  if (Error error = readBanner())
    return error;
  if (Error error = readSizes())
    return error;
  for (int64_t entry = 0; entry < entries; ++entry) {
    if (!nextData())
      return makeError(data.loc, "these sizes call for " + Twine(entries) +
                                     " entries, and the file has " +
                                     Twine(entry));
    if (Error error = readEntry())
      return error;
  }
  if (nextData())
    return makeError(
        at(line), "this is past the last of the " + Twine(entries) + " entries",
        {{data.loc, "their number follows from this line"}});
  llvm::sort(data.places);
  data.places.erase(llvm::unique(data.places), data.places.end());
  data.count = std::ssize(data.places);
  return std::move(data);
}

llvm::Expected<sparse::Nonzeros> parseMatrixMarket(StringRef text,
                                                   const std::string &path) {
  return MatrixReader(text, path).read();
}

} // namespace perf::data
