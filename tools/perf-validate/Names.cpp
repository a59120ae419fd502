#include "tools/perf-validate/Names.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

std::string pathBeside(StringRef table, StringRef name) {
  if (llvm::sys::path::is_absolute(name))
    return name.str();
  llvm::SmallString<128> path(llvm::sys::path::parent_path(table));
  llvm::sys::path::append(path, name);
  return path.str().str();
}

std::string besideTable(StringRef table, StringRef name) {
  const std::string path = pathBeside(table, name);
  return llvm::sys::fs::is_regular_file(path) ? path : name.str();
}

Error withPlace(Error error) {
  return llvm::handleErrors(std::move(error), [](const LocatedError &located) {
    const std::string place = located.loc.str();
    return makeError({}, (place.empty() ? "" : place + ": ") + located.message,
                     located.notes);
  });
}

Expected<Cluster> loadSystem(const CsvInputs &row,
                             llvm::ArrayRef<std::string> overrides) {
  const StringRef system = row.text("system");
  std::string name = besideTable(row.loc().file, system);
  if (!llvm::sys::fs::is_regular_file(name) &&
      !llvm::sys::path::has_parent_path(system))
    name = "cluster/" + system.str();
  Expected<Cluster> cluster = loadCluster(name, overrides);
  if (!cluster)
    return withPlace(cluster.takeError());
  return cluster;
}

Error readType(const CsvInputs &row, StringRef name, ElementType &type) {
  if (!row.has(name) && name != "dtype")
    return Error::success();
  StringRef text = row.text(name);
  for (const StringRef prefix : {"torch.", "nv", "mx"})
    text.consume_front_insensitive(prefix);
  std::string spelt = text.equals_insensitive("half") ? "f16" : text.lower();
  if (const size_t at = spelt.find("float"); at != std::string::npos)
    spelt.replace(at, StringRef("float").size(), "f");
  const std::optional<ElementType> read = ElementType::parse(spelt);
  if (!read)
    return llvm::cantFail(row.cell(name))
        .mismatch("a type such as fp32, bf16, fp8, int8 or nvfp4");
  type = *read;
  return Error::success();
}

} // namespace perf::validate
