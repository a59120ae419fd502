#include "support/Files.h"

#include "support/Bytes.h"
#include "support/Inputs.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <map>
#include <mutex>
#include <set>
#include <vector>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace perf {

namespace {
struct Inputs {
  std::set<fs::UniqueID> read;
  std::set<std::string> paths;
  std::string spared;
  /// By path, once they are frozen.
  std::optional<std::map<std::string, std::string>> texts;
};
} // namespace

static std::mutex inputsMutex;
static std::optional<Inputs> inputs;

InputGuard::InputGuard(StringRef spared) {
  const std::scoped_lock lock(inputsMutex);
  inputs = {{}, {}, spared.str()};
}

InputGuard::~InputGuard() {
  const std::scoped_lock lock(inputsMutex);
  inputs.reset();
}

void noteInput(StringRef path) {
  const std::scoped_lock lock(inputsMutex);
  if (fs::UniqueID id; inputs && !fs::getUniqueID(path, id)) {
    inputs->read.insert(id);
    inputs->paths.insert(path.str());
  }
}

void freezeInputs() {
  const std::scoped_lock lock(inputsMutex);
  if (inputs && !inputs->texts)
    inputs->texts.emplace();
}

std::vector<std::string> notedInputs() {
  const std::scoped_lock lock(inputsMutex);
  if (!inputs)
    return {};
  return {inputs->paths.begin(), inputs->paths.end()};
}

static bool isGuardedInput(StringRef path) {
  const std::scoped_lock lock(inputsMutex);
  fs::UniqueID id;
  return inputs && !fs::getUniqueID(path, id) && inputs->read.contains(id) &&
         !fs::equivalent(path, inputs->spared);
}

/// Windows-1252 is Latin-1, but for the signs from 0x80 to 0x9F.
static std::string windows1252ToUtf8(StringRef bytes) {
  static constexpr std::u16string_view signs =
      u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  static_assert(signs.size() == 0x20);
  std::string text;
  for (const unsigned char byte : bytes) {
    char encoded[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
    char *end = encoded;
    llvm::ConvertCodePointToUTF8(
        byte >= 0x80 && byte < 0xA0 ? signs[byte - 0x80] : byte, end);
    text.append(encoded, end);
  }
  return text;
}

static std::string withUnixLineEnds(StringRef text) {
  std::string result;
  result.reserve(text.size());
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r')
      result += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return result;
}

Expected<std::string> decodeText(StringRef bytes, StringRef name) {
  std::string converted;
  const ArrayRef<char> raw(bytes.data(), bytes.size());
  if (llvm::hasUTF16ByteOrderMark(raw)) {
    if (raw.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(raw, converted))
      return makeError({name.str()},
                       "this UTF-16 text is damaged; save it again as UTF-8");
    bytes = converted;
  }
  bytes.consume_front("\xEF\xBB\xBF");
  if (bytes.contains('\0'))
    return makeError({name.str()}, "this is not a text file; save it as UTF-8");
  if (!llvm::json::isUTF8(bytes))
    return withUnixLineEnds(windows1252ToUtf8(bytes));
  return withUnixLineEnds(bytes);
}

static Expected<std::string> readAfresh(StringRef path, uint64_t maxBytes) {
  Expected<std::unique_ptr<llvm::MemoryBuffer>> bytes =
      readBytes(path, maxBytes);
  if (!bytes)
    return bytes.takeError();
  return decodeText((*bytes)->getBuffer(), path);
}

Expected<std::string> readTextFile(StringRef path, uint64_t maxBytes) {
  constexpr size_t mostFrozen = 1U << 20;
  std::unique_lock lock(inputsMutex);
  if (inputs && inputs->texts)
    if (const auto known = inputs->texts->find(path.str());
        known != inputs->texts->end() && known->second.size() <= maxBytes)
      return known->second;
  lock.unlock();
  Expected<std::string> text = readAfresh(path, maxBytes);
  lock.lock();
  if (text && text->size() <= mostFrozen && inputs && inputs->texts)
    return inputs->texts->try_emplace(path.str(), *text).first->second;
  return text;
}

namespace {
/// A complete output that waits beside its destination.
struct StagedFile {
  std::string temporary;
  std::string destination;
};
} // namespace

static Error cannotWrite(StringRef path, std::error_code cause) {
  return makeError({path.str()}, "cannot write: " + cause.message());
}

/// Whether `path` must be written in place, since it cannot be replaced.
static bool isStream(StringRef path) {
  fs::file_status status;
  return path == "-" || path.starts_with("/dev/std") ||
         (!fs::status(path, status) && fs::is_other(status));
}

static Error writeInPlace(StringRef path, const OutputFile &output) {
  std::error_code failure;
  std::optional<llvm::raw_fd_ostream> opened;
  llvm::raw_fd_ostream &stream =
      path == "-" ? llvm::outs() : opened.emplace(path, failure);
  if (!failure) {
    stream << output.contents;
    stream.flush();
    failure = stream.error();
    stream.clear_error();
  }
  return failure ? cannotWrite(output.path, failure) : Error::success();
}

/// The file that `path` names once links are followed. It need not exist.
static Expected<std::string> resolveDestination(StringRef path) {
  if (fs::is_directory(path))
    return cannotWrite(path, std::make_error_code(std::errc::is_a_directory));
  llvm::SmallString<128> resolved;
  if (!fs::real_path(path, resolved)) {
    if (const std::error_code denied = fs::access(path, fs::AccessMode::Write))
      return cannotWrite(path, denied);
    return resolved.str().str();
  }
  const StringRef folder = llvm::sys::path::parent_path(path);
  if (const std::error_code missing =
          fs::real_path(folder.empty() ? "." : folder, resolved))
    return cannotWrite(path, missing);
  llvm::sys::path::append(resolved, llvm::sys::path::filename(path));
  return resolved.str().str();
}

static Error stage(const OutputFile &output, std::vector<StagedFile> &staged) {
  Expected<std::string> destination = resolveDestination(output.path);
  if (!destination)
    return destination.takeError();
  if (llvm::any_of(staged, [&](const StagedFile &file) {
        return file.destination == *destination;
      }))
    return makeError({output.path},
                     "two outputs name this file; give each its own");

  if (isGuardedInput(*destination))
    return makeError({output.path}, "this file is an input, and an output "
                                    "would overwrite it; name another file");

  // `createUniqueFile` would also replace a '%' in the user's folder name.
  llvm::SmallString<128> name;
  fs::createUniquePath(".perf-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  llvm::SmallString<128> temporary = llvm::sys::path::parent_path(*destination);
  llvm::sys::path::append(temporary, name);
  staged.push_back({temporary.str().str(), *destination});
  if (Error error = writeInPlace(temporary, output))
    return error;
  if (llvm::ErrorOr<fs::perms> mode = fs::getPermissions(*destination))
    (void)fs::setPermissions(temporary, *mode);
  return Error::success();
}

Error writeOutputs(ArrayRef<OutputFile> outputs) {
  std::vector<StagedFile> staged;
  const llvm::scope_exit removeLeftovers([&] {
    for (const StagedFile &file : staged)
      (void)fs::remove(file.temporary);
  });
  for (const OutputFile &output : outputs)
    if (!isStream(output.path))
      if (Error error = stage(output, staged))
        return error;
  for (const OutputFile &output : outputs)
    if (isStream(output.path))
      if (Error error = writeInPlace(output.path, output))
        return error;
  for (const StagedFile &file : staged)
    if (const std::error_code failure =
            fs::rename(file.temporary, file.destination))
      return cannotWrite(file.destination, failure);
  return Error::success();
}

} // namespace perf
