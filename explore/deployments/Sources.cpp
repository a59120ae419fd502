#include "explore/deployments/Sources.h"

#include "arch-specs/HostCpu.h"
#include "arch-specs/SpecSource.h"
#include "explore/Sweep.h"
#include "workloads/scenario/Keys.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace perf::explore {

static constexpr StringRef pathKeys[] = {
    "workload",         "workload.model",         "hardware",
    "hardware.arch",    "hardware.device",        "hardware.profile",
    "train.framework",  "serve.engine",           "serve.colocated",
    "serve.load.trace", "serve.speculation.draft"};

static bool isText(StringRef file) {
  return llvm::is_contained({".yaml", ".yml", ".json"},
                            StringRef(path::extension(file).lower()));
}

/// `text` if it is a file, or its parts if it is a list of files, as a Timeloop
/// design is; otherwise nothing.
static llvm::SmallVector<StringRef> filesIn(StringRef text) {
  if (fs::exists(text))
    return {text};
  llvm::SmallVector<StringRef> parts;
  text.split(parts, ',');
  if (!llvm::all_of(parts, [](StringRef part) { return fs::exists(part); }))
    parts.clear();
  return parts;
}

void anchorPaths(YamlNode &value, StringRef key) {
  for (YamlNode &child : value.children)
    anchorPaths(child, value.kind == YamlNode::List ? key.str()
                       : key.empty() ? child.key
                                     : (key + "." + child.key).str());
  if (value.kind != YamlNode::Scalar)
    return;
  std::string named;
  if (llvm::any_of(pathKeys,
                   [&](StringRef own) { return sameKey(own, key); })) {
    YamlNode holder{YamlNode::Map};
    holder.set("path", value);
    named = scenario::Values(&holder).path("path");
  } else if (key.starts_with_insensitive("hardware.set.") &&
             isText(value.text)) {
    // A spec reads an override's path from the working folder.
    named = value.text;
  }
  std::vector<std::string> anchored;
  for (const StringRef file : filesIn(named)) {
    llvm::SmallString<128> whole = file;
    (void)fs::make_absolute(whole);
    path::remove_dots(whole);
    anchored.emplace_back(whole);
  }
  if (!anchored.empty())
    value.text = llvm::join(anchored, ",");
}

static std::string digestOf(StringRef bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(bytes)),
                     true);
}

static std::string describeThisHost() {
  const auto spec = llvm::expectedToOptional(
      loadSpecTree({YamlNode::Scalar, {}, hostSpecName.str()}));
  return spec ? valueText(*spec) : "";
}

/// Specs name their bases, devices, profiles and prices under many keys, so any
/// value that is the name of a file counts.
void Digests::addNamed(const YamlNode &value, StringRef folder,
                       std::string &digests) {
  for (const YamlNode &child : value.children)
    addNamed(child, folder, digests);
  if (value.kind != YamlNode::Scalar || value.text.empty())
    return;
  if (sameKey(value.text, hostSpecName))
    digests += describeThisHost();
  llvm::SmallString<128> file(value.text);
  path::make_absolute(folder, file);
  path::remove_dots(file);
  if (fs::is_regular_file(file))
    digests += ofFile(file.str().str());
}

std::string Digests::ofFile(const std::string &file) {
  // Files that name each other find an empty digest.
  if (const auto [entry, isNew] = files.try_emplace(file); !isNew)
    return entry->second;
  std::string digests;
  if (fs::is_directory(file)) {
    std::vector<std::string> held;
    std::error_code failure;
    for (fs::directory_iterator each(file, failure), end;
         !failure && each != end; each.increment(failure))
      if (isText(each->path()) && fs::is_regular_file(each->path()))
        held.push_back(each->path());
    llvm::sort(held);
    for (const std::string &each : held)
      digests += ofFile(each);
  } else if (fs::is_regular_file(file)) {
    // The name may be that of the spec, by which its constants are found.
    digests = path::filename(file);
    if (const auto bytes = llvm::MemoryBuffer::getFile(file, false, false)) {
      const StringRef text = (*bytes)->getBuffer();
      digests += digestOf(text);
      if (text.size() <= maxYamlBytes)
        if (const auto tree = llvm::expectedToOptional(parseYaml(text, file)))
          addNamed(*tree, path::parent_path(file), digests);
    }
  }
  return files[file] = digestOf(digests);
}

void Digests::replacePaths(YamlNode &value) {
  for (YamlNode &child : value.children)
    replacePaths(child);
  if (sameKey(value.text, hostSpecName))
    value.text += describeThisHost();
  if (!path::is_absolute(value.text))
    return;
  std::string digests;
  for (const StringRef file : filesIn(value.text))
    digests += "file " + ofFile(file.str());
  if (!digests.empty())
    value.text = digests;
}

std::string Digests::of(YamlNode value) {
  constexpr size_t longestKept = 40;
  replacePaths(value);
  const std::string text = valueText(value);
  return text.size() > longestKept ? "#" + digestOf(text) : text;
}

} // namespace perf::explore
