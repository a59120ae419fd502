#include "tools/perf-validate/JsonTable.h"

#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::validate {

/// Finds every fault of the table as a whole, before any row is predicted.
static Error checkTable(StringRef text, StringRef path,
                        ArrayRef<StringRef> inputs) {
  size_t rows = 0;
  unsigned number = 0;
  for (const StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (!line.trim().empty() && ++rows > maxTableRows)
      return tooManyRows({path.str(), number, 1});
  }
  std::optional<Note> firstLack;
  bool anyComplete = false;
  if (Error error = forEachJsonLine(text, path, [&](const JsonLine &row) {
        const StringRef *lacking = llvm::find_if(
            inputs, [&](StringRef key) { return !row.find(key); });
        if (lacking == inputs.end())
          anyComplete = true;
        else if (!firstLack)
          firstLack = {row.loc, lacking->str()};
        return Error::success();
      }))
    return error;
  if (anyComplete)
    return Error::success();
  if (!firstLack)
    return makeError({path.str(), 1, 1},
                     "the table has no rows; give one JSON object a line");
  return makeError(firstLack->loc, "a row needs '" + firstLack->message +
                                       "', and no row is complete; add it, or "
                                       "name another kind of table");
}

Expected<Outcome> runJsonTable(StringRef path, const JsonTable &table) {
  Expected<std::string> text = readTextFile(path);
  if (!text)
    return text.takeError();
  if (Error error = checkTable(*text, path, table.inputs))
    return error;

  Outcome outcome;
  llvm::raw_string_ostream os(outcome.predictions);
  const auto runRow = [&](JsonLine row) -> Error {
    ++outcome.rows;
    Expected<json::Value> predicted = table.predict(row);
    if (predicted) {
      if (Error error = table.compare(row, *predicted->getAsObject(), outcome))
        return error;
      row.set(table.output, std::move(*predicted));
      row.erase("error");
    } else {
      outcome.failures.push_back({row.loc, reasonOf(predicted.takeError())});
      row.set(table.output, nullptr);
      row.set("error", outcome.failures.back().message);
    }
    os << json::Value(std::move(row.object)) << "\n";
    return Error::success();
  };
  if (Error error = forEachJsonLine(*text, path, runRow))
    return error;
  return outcome;
}

Expected<std::optional<double>> measurement(const YamlNode &map,
                                            ArrayRef<StringRef> path) {
  if (map.kind == YamlNode::Null ||
      (map.kind == YamlNode::Scalar && StringRef(map.text).trim().empty()))
    return std::nullopt;
  if (path.empty()) {
    Expected<double> value =
        map.asNumber(0, std::numeric_limits<double>::max());
    if (value)
      return *value;
    llvm::consumeError(value.takeError());
    return map.mismatch("null or a number of at least 0");
  }
  if (map.kind != YamlNode::Map)
    return map.mismatch("null or an object");
  if (const YamlNode *cell = map.find(path.front()))
    return measurement(*cell, path.drop_front());
  return std::nullopt;
}

llvm::Error compareExpected(const YamlNode &root,
                            const llvm::json::Object &predicted,
                            const std::vector<std::string> &groups,
                            Outcome &outcome) {
  for (const llvm::StringRef key : {"energy_pj", "cycles"}) {
    llvm::Expected<std::optional<double>> measured =
        measurement(root, {"expected", key});
    if (!measured)
      return measured.takeError();
    if (*measured > 0)
      outcome.comparisons.push_back(
          {key.str(), groups, *predicted.getNumber(key), **measured});
  }
  return llvm::Error::success();
}

std::vector<std::string> architectureGroup(const JsonLine &row) {
  const YamlNode root = row.tree({"architecture"});
  const YamlNode *name = root.children.front().find("name");
  if (!name || name->text.empty())
    return {};
  return {"on " + name->text};
}

double tablePicojoules(Joules energy) {
  double rounded = 0;
  StringRef(llvm::formatv("{0:e13}", inPicojoules(energy)).str())
      .getAsDouble(rounded);
  return rounded;
}

} // namespace perf::validate
