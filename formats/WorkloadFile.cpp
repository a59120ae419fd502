#include "formats/WorkloadFile.h"

#include "formats/Pasted.h"
#include "formats/legacy/Advice.h"
#include "formats/onnx/Onnx.h"
#include "formats/torch/Trace.h"
#include "support/Bytes.h"
#include "support/Files.h"
#include "support/Gzip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace perf {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;
namespace fs = llvm::sys::fs;

/// A file is mapped, and may hold weights.
static constexpr uint64_t maxFileBytes = 64ULL << 30;

/// Whether decoding would change nothing, so that the text needs no copy.
static bool isPlainText(llvm::StringRef bytes) {
  return !bytes.contains('\0') && !bytes.contains('\r') &&
         !bytes.take_front(256).contains("```") && llvm::isASCII(bytes);
}

llvm::Expected<Buffer> loadWorkloadFile(const std::string &path) {
  if (fs::is_directory(path))
    return legacy::refuseFolder(path);
  llvm::Expected<Buffer> file = readBytes(path, maxFileBytes);
  if (!file)
    return file;
  if (isGzip((*file)->getBuffer())) {
    llvm::Expected<std::string> text = gunzip((*file)->getBuffer(), path);
    if (!text)
      return text.takeError();
    if (torch::isTrace({path, *text}))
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
