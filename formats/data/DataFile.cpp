#include "formats/data/DataFile.h"

#include "support/Bytes.h"
#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using llvm::StringRef;
using llvm::Twine;

namespace perf::data {

constexpr StringRef npyMagic = "\x93NUMPY";

/// What follows `key` in the Python dictionary `header`.
static StringRef valueOf(StringRef header, StringRef key) {
  return header.split(key).second.split(':').second.ltrim();
}

llvm::Expected<sparse::Nonzeros> parseNpy(StringRef bytes,
                                          const std::string &path) {
  const auto damaged = [&](const Twine &why) {
    return makeError({path}, why + "; save it again with numpy.save");
  };
  constexpr size_t shortest = 12;
  if (bytes.size() < shortest || !bytes.consume_front(npyMagic))
    return damaged("its header is cut short");
  const unsigned version = uint8_t(bytes[0]);
  if (version < 1 || version > 3)
    return damaged("version " + Twine(version) + " of .npy is not known");
  const size_t length = version == 1
                            ? llvm::support::endian::read16le(bytes.data() + 2)
                            : llvm::support::endian::read32le(bytes.data() + 2);
  bytes = bytes.drop_front(version == 1 ? 4 : 6);
  if (length > bytes.size())
    return damaged("its header is cut short");
  const StringRef header = bytes.take_front(length);
  bytes = bytes.drop_front(length);

  // A byte order, a kind, and a width in bytes: '<f4'.
  const StringRef type =
      valueOf(header, "descr").substr(1).take_until([](char c) {
        return c == '\'' || c == '"';
      });
  unsigned width = 0;
  if (type.size() < 3 || !StringRef("biuf").contains(type[1]) ||
      type.drop_front(2).getAsInteger(10, width) || width < 1 || width > 8)
    return makeError({path}, "its elements are not booleans, integers or "
                             "floats of up to 64 bits; save 'array != 0'");

  sparse::Nonzeros data{
      .loc = {path},
      .columnMajor = valueOf(header, "fortran_order").starts_with("True")};
  StringRef shape = valueOf(header, "shape");
  if (!shape.consume_front("(") || !shape.contains(')'))
    return damaged("its header has no shape");
  llvm::SmallVector<StringRef> sizes;
  constexpr int mostRanks = 64;
  shape.split(')').first.rtrim().split(sizes, ',', mostRanks,
                                       /*KeepEmpty=*/false);
  if (sizes.size() > mostRanks)
    return damaged("its shape passes the limit of " + Twine(mostRanks) +
                   " dimensions");
  int64_t total = width;
  for (const StringRef text : sizes) {
    int64_t &size = data.shape.emplace_back();
    if (text.trim(" L").getAsInteger(10, size) || size < 0 ||
        llvm::MulOverflow(total, size, total))
      return damaged("its shape is not valid");
  }
  if (uint64_t(total) != bytes.size())
    return damaged("its shape needs " + Twine(total) + " bytes, and it has " +
                   Twine(bytes.size()));
  data.scan(bytes, width, type[1] == 'f', type[0] == '>');
  return data;
}

llvm::Expected<sparse::Nonzeros> readDataFile(const std::string &path) {
  constexpr uint64_t mostText = 1U << 30;
  if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path))
    return makeError({path}, "expected a .npy or Matrix Market file, found a "
                             "folder, a pipe or a device");
  auto file = readBytes(path, std::numeric_limits<uint64_t>::max());
  if (!file)
    return file.takeError();
  const StringRef bytes = (*file)->getBuffer();
  if (bytes.starts_with(npyMagic))
    return parseNpy(bytes, path);
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\x1f\x8b"))
    return makeError({path}, "this is an archive; unpack it, and give one "
                             ".npy or Matrix Market file");
  if (bytes.size() > mostText)
    return makeError({path}, "a file of text may have at most 1 GiB; give its "
                             "density as a number");
  llvm::Expected<std::string> text = decodeText(bytes, path);
  if (!text)
    return text.takeError();
  return parseMatrixMarket(*text, path);
}

} // namespace perf::data
