#include "formats/WorkloadFile.h"

#include "formats/Pasted.h"
#include "formats/legacy/Advice.h"
#include "formats/onnx/Onnx.h"
#include "formats/torch/Trace.h"
#include "support/Files.h"
#include "support/Gzip.h"
#include "support/Inputs.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

namespace perf {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;
namespace fs = llvm::sys::fs;

/// A file is mapped, and may hold weights. A pipe is kept in memory.
static constexpr uint64_t maxFileBytes = 64ULL << 30, maxPipeBytes = 512U << 20;

static llvm::Expected<Buffer> readBytes(const std::string &path) {
  const bool isStandard = path == "-";
  const std::string name = isStandard ? "<stdin>" : path;
  const auto cannotRead = [&](llvm::Error cause) {
    return makeError({path}, "cannot be read: " + toString(std::move(cause)));
  };
  llvm::Expected<fs::file_t> file =
      isStandard ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    return cannotRead(file.takeError());
  const llvm::scope_exit close([&] {
    if (!isStandard)
      (void)fs::closeFile(*file);
  });
  if (fs::file_status status; !isStandard && !fs::status(*file, status) &&
                              fs::is_regular_file(status)) {
    if (status.getSize() > maxFileBytes)
      return makeError({name}, "this file is over the limit of 64 GiB; export "
                               "the model without its weights");
    auto mapped =
        llvm::MemoryBuffer::getOpenFile(*file, name, status.getSize());
    if (!mapped)
      return cannotRead(llvm::errorCodeToError(mapped.getError()));
    return std::move(*mapped);
  }
  llvm::SmallVector<char, 0> bytes;
  std::vector<char> chunk(size_t(1) << 16);
  for (;;) {
    llvm::Expected<size_t> count = fs::readNativeFile(*file, chunk);
    if (!count)
      return cannotRead(count.takeError());
    if (*count == 0)
      return std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(bytes),
                                                             name);
    if (bytes.size() + *count > maxPipeBytes)
      return makeError({name}, "this is over the limit of 512 MiB for a pipe; "
                               "save it, and give the file");
    bytes.append(chunk.begin(), chunk.begin() + ptrdiff_t(*count));
  }
}

/// Whether decoding would change nothing, so that the text needs no copy.
static bool isPlainText(llvm::StringRef bytes) {
  return !bytes.contains('\0') && !bytes.contains('\r') &&
         !bytes.take_front(256).contains("```") && llvm::isASCII(bytes);
}

llvm::Expected<Buffer> loadWorkloadFile(const std::string &path) {
  if (fs::is_directory(path))
    return legacy::refuseFolder(path);
  noteInput(path);
  llvm::Expected<Buffer> file = readBytes(path);
  if (!file)
    return file;
  if (isGzip((*file)->getBuffer())) {
    const std::optional<std::string> text =
        llvm::expectedToOptional(gunzip((*file)->getBuffer(), path));
    if (text && torch::isTrace({path, *text}))
      return llvm::MemoryBuffer::getMemBufferCopy(*text, path);
  }
  if (llvm::Error error = legacy::checkFileKind((*file)->getBufferIdentifier(),
                                                (*file)->getBuffer()))
    return error;
  if ((*file)->getBuffer().starts_with("ML\xEFR") ||
      onnx::isModel({path, (*file)->getBuffer()}) ||
      isPlainText((*file)->getBuffer()))
    return std::move(*file);
  const llvm::StringRef name = (*file)->getBufferIdentifier();
  llvm::Expected<std::string> text = decodeText((*file)->getBuffer(), name);
  if (!text)
    return text.takeError();
  // YAML and CSV have their own rules for quotes.
  if (llvm::is_contained({".mlir", ".json", ".m"},
                         llvm::sys::path::extension(path).lower()))
    *text = asTyped(*text);
  if (*text == (*file)->getBuffer())
    return std::move(*file);
  return llvm::MemoryBuffer::getMemBufferCopy(*text, name);
}

} // namespace perf
