// Reads each bundle that is named, and prints what becomes of it. Fails if that
// lacks the text of the bundle's part `expect`.

#include "test/fuzz/Readers.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace perf::fuzz;

int main(int argc, char **argv) {
  std::vector<std::pair<llvm::StringRef, Bundle>> bundles;
  for (const llvm::StringRef path : llvm::ArrayRef(argv + 1, argv + argc)) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    std::optional<Bundle> bundle;
    if (file)
      bundle = Bundle::parse((*file)->getBuffer());
    if (!bundle) {
      llvm::errs() << path << ": error: this is no bundle\n";
      return 1;
    }
    bundles.emplace_back(path, std::move(*bundle));
  }
  enterScratchFolder();
  int status = 0;
  for (const auto &[path, bundle] : bundles) {
    (llvm::outs() << path << ": ").flush();
    llvm::Error error = read(bundle);
    const std::string outcome = error ? toString(std::move(error)) : "accepted";
    llvm::outs() << outcome << "\n";
    for (const Part &part : bundle.parts)
      if (part.name == "expect" &&
          !llvm::StringRef(outcome).contains(part.bytes)) {
        llvm::outs() << "  but expected: " << part.bytes << "\n";
        status = 1;
      }
  }
  return status;
}
