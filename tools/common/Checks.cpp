#include "tools/common/Checks.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace perf {

llvm::Expected<unsigned> readThreads(llvm::StringRef text) {
  constexpr unsigned mostThreads = 4096;
  unsigned count = 0;
  if (text.getAsInteger(10, count) || count < 1 || count > mostThreads)
    return makeError({"--threads"}, "expected a whole number from 1 to " +
                                        llvm::Twine(mostThreads) + ", found '" +
                                        text + "'");
  return count;
}

llvm::Error checkFolder(llvm::StringRef path) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  if (folder.empty() || llvm::sys::fs::is_directory(folder))
    return llvm::Error::success();
  return makeError({path.str()},
                   "cannot be written: there is no folder '" + folder + "'");
}

} // namespace perf
