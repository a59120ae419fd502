// What the adapters for CSV tables share.

#ifndef PERF_TOOLS_PERF_VALIDATE_CSVKIND_H
#define PERF_TOOLS_PERF_VALIDATE_CSVKIND_H

#include "support/Csv.h"
#include "tools/perf-validate/Adapter.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

namespace perf::validate {

/// One row, of which only the columns that a kind lists can be seen. That keeps
/// measurements out of predictions.
class CsvInputs {
public:
  /// Each warning, and the place where it was first due.
  using Guesses =
      llvm::MapVector<std::string, SourceLoc, llvm::StringMap<unsigned>>;

  CsvInputs(CsvRow row, const llvm::StringMap<unsigned> &columns,
            Guesses *guesses = nullptr)
      : row(row), columns(columns), guesses(guesses) {}

  /// Whether the table has this column, and the row a value in it.
  bool has(llvm::StringRef name) const;
  /// Fails if the table lacks the column, which it never does for one that is
  /// `required`.
  llvm::Expected<CsvCell> cell(llvm::StringRef name) const;
  /// Empty if the table lacks the column, or the cell is `absent`.
  llvm::StringRef text(llvm::StringRef name) const;
  llvm::Expected<int64_t>
  integer(llvm::StringRef name, int64_t min,
          int64_t max = std::numeric_limits<int64_t>::max()) const;
  llvm::Expected<double>
  number(llvm::StringRef name, double min,
         double max = std::numeric_limits<double>::max()) const;
  llvm::Expected<unsigned>
  choice(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> choices) const;
  /// Whether the cell is `word`, as `choice` compares them.
  bool is(llvm::StringRef name, llvm::StringRef word) const {
    return sameColumn(text(name), word);
  }
  /// As `choice`, but an empty cell is the first of `choices`, and so is any
  /// other word, with a warning.
  llvm::StringRef word(llvm::StringRef name,
                       llvm::ArrayRef<llvm::StringRef> choices) const;
  /// Warns that a cell which is not empty was taken to mean `taken`.
  void guess(llvm::StringRef name, llvm::StringRef taken) const;
  /// These two leave what the row does not give as it is.
  llvm::Error readCounts(
      std::initializer_list<std::pair<llvm::StringRef, int64_t *>> counts,
      int64_t max) const;
  llvm::Error readFlag(llvm::StringRef name, bool &flag) const;
  SourceLoc loc() const { return row.loc(); }

private:
  CsvRow row;
  const llvm::StringMap<unsigned> &columns;
  Guesses *guesses;
};

struct CsvPrediction {
  /// One for each of `CsvKind::outputs`. Numbers are held against the row's
  /// measurements.
  std::vector<CsvValue> values;
  /// The groups that the row's errors count in.
  std::vector<std::string> groups;
  /// Around the first of `values`, if the model gives one.
  std::optional<Interval> interval;
};

struct CsvKind {
  /// The columns that a prediction may read. A table must have the first list.
  llvm::ArrayRef<llvm::StringRef> required, optional;
  /// The measured columns that take the prediction.
  llvm::ArrayRef<llvm::StringRef> outputs;
  /// A failure here is that row's alone.
  llvm::function_ref<llvm::Expected<CsvPrediction>(const CsvInputs &)> predict;
};

/// Runs every row of the table at `path`. Fails if it cannot be read, has no
/// rows or too many, lacks a required column, or has a measurement that is not
/// a number of at least 0 where the prediction is a number.
llvm::Expected<Outcome> runCsvTable(llvm::StringRef path, const CsvKind &kind);

struct Measurement {
  /// How many calls of `read` succeeded before that for its row.
  size_t row = 0;
  double value = 0;
};

/// Calls `read` on every row, and gives the positive numbers in the column
/// `measured` of those that it accepts. Fails if there is none to fit.
llvm::Expected<std::vector<Measurement>>
readMeasurements(llvm::StringRef path, llvm::ArrayRef<llvm::StringRef> required,
                 llvm::ArrayRef<llvm::StringRef> optional,
                 llvm::StringRef measured,
                 llvm::function_ref<llvm::Error(const CsvInputs &)> read);

} // namespace perf::validate

#endif // PERF_TOOLS_PERF_VALIDATE_CSVKIND_H
