#include "support/Bytes.h"

#include "support/Inputs.h"
#include "support/QuantityText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace perf {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

/// A file is mapped, but a pipe is kept in memory.
static constexpr uint64_t maxPipeBytes = 512U << 20;

static Error cannotRead(StringRef name, std::error_code cause) {
  return makeError({name.str()}, "cannot read: " + cause.message());
}

static Error tooLarge(StringRef name, uint64_t maxBytes) {
  return makeError({name.str()}, "this file is over the limit of " +
                                     formatQuantity(Bytes(double(maxBytes))));
}

/// Pieces are joined last: one growing string would take thrice the limit.
static Expected<Buffer> readStream(fs::file_t file, StringRef name,
                                   uint64_t maxBytes) {
  std::vector<std::string> pieces;
  std::vector<char> piece(size_t(1) << 16);
  uint64_t size = 0;
  while (true) {
    Expected<size_t> count = fs::readNativeFile(file, piece);
    if (!count)
      return cannotRead(name, llvm::errorToErrorCode(count.takeError()));
    if (*count == 0)
      break;
    size += *count;
    if (size > maxBytes)
      return tooLarge(name, maxBytes);
    if (size > maxPipeBytes)
      return makeError({name.str()}, "this is over the limit of 512 MiB for a "
                                     "pipe; save it, and give the file");
    pieces.emplace_back(piece.data(), *count);
  }
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(size, name);
  if (!buffer)
    return cannotRead(name, std::make_error_code(std::errc::not_enough_memory));
  char *end = buffer->getBufferStart();
  for (const std::string &each : pieces)
    end = std::ranges::copy(each, end).out;
  return Buffer(std::move(buffer));
}

Expected<Buffer> readBytes(StringRef path, uint64_t maxBytes) {
  const bool isStdin = path == "-";
  const StringRef name = isStdin ? "<stdin>" : path;
  Expected<fs::file_t> file =
      isStdin ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    return cannotRead(name, llvm::errorToErrorCode(file.takeError()));
  const llvm::scope_exit close([&] {
    if (!isStdin)
      (void)fs::closeFile(*file);
  });
  noteInput(path);
  fs::file_status status;
  if (const std::error_code failure = fs::status(*file, status))
    return cannotRead(name, failure);
  // A terminal is a device too, but nobody types this much.
  constexpr uint64_t mostTyped = 1U << 20;
  if (status.type() == fs::file_type::character_file)
    maxBytes = std::min(maxBytes, mostTyped);
  if (status.getSize() > maxBytes)
    return tooLarge(name, maxBytes);
  if (isStdin || !fs::is_regular_file(status) || status.getSize() == 0)
    return readStream(*file, name, maxBytes);
  llvm::ErrorOr<Buffer> buffer =
      llvm::MemoryBuffer::getOpenFile(*file, name, status.getSize());
  if (!buffer)
    return cannotRead(name, buffer.getError());
  return std::move(*buffer);
}

bool hasDataExtension(StringRef path) {
  return llvm::is_contained({".csv", ".tsv", ".jsonl", ".xlsx", ".gz"},
                            llvm::sys::path::extension(path).lower());
}

} // namespace perf
