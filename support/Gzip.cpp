#include "support/Gzip.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#define ZLIB_CONST
#include <zlib.h>

namespace perf {

bool isGzip(llvm::StringRef bytes) { return bytes.starts_with("\x1F\x8B"); }

/// Hands each piece of the unpacked bytes to `take`.
static llvm::Error inflateAll(llvm::StringRef bytes, llvm::StringRef name,
                              uint64_t maxBytes,
                              llvm::function_ref<void(llvm::StringRef)> take) {
  // Traces shrink some 10 to 40 times, and one repeated byte 1000 times.
  constexpr uint64_t anyRatioBytes = 64U << 20, mostRatio = 200;
  const auto tooLarge = [&] {
    return makeError({name.str()}, "this unpacks to more than the limit of " +
                                       llvm::Twine(maxBytes >> 20) + " MiB");
  };
  if (bytes.size() > std::numeric_limits<uInt>::max())
    return tooLarge();
  z_stream stream{.next_in = bytes.bytes_begin(),
                  .avail_in = uInt(bytes.size())};
  constexpr int gzipHeader = 16;
  int status = inflateInit2(&stream, MAX_WBITS + gzipHeader);
  const llvm::scope_exit end([&] { inflateEnd(&stream); });

  std::vector<Bytef> piece(1U << 16);
  uint64_t size = 0;
  while (status == Z_OK) {
    stream.next_out = piece.data();
    stream.avail_out = piece.size();
    status = inflate(&stream, Z_NO_FLUSH);
    const auto made = llvm::ArrayRef(piece).drop_back(stream.avail_out);
    size += made.size();
    if (size > maxBytes)
      return tooLarge();
    if (size > anyRatioBytes &&
        size > mostRatio * (bytes.size() - stream.avail_in))
      return makeError(
          {name.str()},
          "this unpacks to more than the limit of " + llvm::Twine(mostRatio) +
              " times its size; if that is right, unpack it first");
    take(llvm::toStringRef(made));
    // Archives may be joined end to end.
    if (status == Z_STREAM_END && isGzip(bytes.take_back(stream.avail_in)))
      status = inflateReset(&stream);
  }
  if (status != Z_STREAM_END)
    return makeError({name.str()}, "this compressed archive is damaged or cut "
                                   "short; copy it again");
  return llvm::Error::success();
}

llvm::Expected<std::string> gunzip(llvm::StringRef bytes, llvm::StringRef name,
                                   uint64_t maxBytes) {
  // An archive's own figure for its size cannot be trusted, so it is measured.
  size_t size = 0;
  if (llvm::Error error =
          inflateAll(bytes, name, maxBytes,
                     [&](llvm::StringRef piece) { size += piece.size(); }))
    return error;
  std::string text;
  text.reserve(size);
  if (llvm::Error error = inflateAll(
          bytes, name, maxBytes, [&](llvm::StringRef piece) { text += piece; }))
    return error;
  return text;
}

} // namespace perf
