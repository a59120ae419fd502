#include "arch-specs/SpecSource.h"

#include "arch-specs/CpuReader.h"
#include "arch-specs/GpuReader.h"
#include "arch-specs/HostCpu.h"
#include "arch-specs/SpecKeys.h"
#include "arch-specs/SpecLayers.h"
#include "arch-specs/SpecMerge.h"
#include "support/Suggest.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace perf {

static std::string pathOf(const YamlNode &name) {
  // A value from the command line has no line.
  if (name.loc.line == 0 || path::is_absolute(name.text))
    return name.text;
  llvm::SmallString<128> joined(path::parent_path(name.loc.file));
  path::append(joined, name.text);
  return joined.str().str();
}

Expected<std::string> findFile(const YamlNode &name) {
  std::string file = pathOf(name);
  if (!fs::exists(file))
    return name.error("there is no file '" + file + "'; a path starts from " +
                      (name.loc.line == 0 ? "the current folder"
                                          : "the folder of this spec"));
  return file;
}

static std::string lettersAndDigits(StringRef text) {
  std::string kept = text.lower();
  llvm::erase_if(kept, [](char letter) { return !llvm::isAlnum(letter); });
  return kept;
}

/// Prefers a file that lacks only its extension, then names that start alike.
static std::string suggestSpec(const YamlNode &name,
                               ArrayRef<StringRef> names) {
  for (const char *extension : {".yaml", ".yml"})
    if (fs::exists(pathOf(name) + extension))
      return "did you mean '" + name.text + extension + "'?";
  const std::string letters = lettersAndDigits(name.text);
  StringRef typed = letters;
  for (const char *maker : {"nvidia", "tesla", "amd", "instinct"})
    typed.consume_front(maker);
  std::vector<StringRef> alike;
  for (const StringRef each : names)
    if (!typed.empty() && lettersAndDigits(each).starts_with(typed))
      alike.push_back(each);
  if (closestMatch(name.text, alike))
    return suggest(name.text, alike);
  if (!alike.empty())
    return "did you mean " + quotedList(alike) + "?";
  return closestMatch(name.text, names)
             ? suggest(name.text, names)
             : "the catalog has " + quotedList(names);
}

Expected<YamlNode> loadSpecTree(const YamlNode &name) {
  if (name.kind != YamlNode::Scalar)
    return name.mismatch("the name of a catalog spec or of a file");
  if (sameKey(name.text, hostSpecName)) {
    Expected<std::string> text = describeHost("", hostCore(), name.loc);
    if (!text)
      return text.takeError();
    return parseYaml(*text, hostSpecName.str());
  }
  std::vector<StringRef> names;
  for (const auto &[folder, entries] :
       {std::pair("catalog/", catalog()), std::pair("gpus/", gpuCatalog()),
        std::pair("cpus/", cpuCatalog())}) {
    for (const CatalogEntry &entry : entries) {
      if (sameKey(entry.name, name.text))
        return parseYaml(entry.text, (folder + entry.name + ".yaml").str());
      names.push_back(entry.name);
    }
  }
  if (!path::has_parent_path(name.text) && !fs::exists(pathOf(name)))
    return name.error("'" + name.text +
                      "' is neither a file nor a catalog spec; " +
                      suggestSpec(name, names));
  Expected<std::string> file =
      name.loc.file.empty() ? name.text : findFile(name);
  if (!file)
    return file.takeError();
  return readYamlFile(*file);
}

bool describesGpu(const YamlNode &spec) {
  return (spec.find("sms") || spec.find("family")) && !spec.find("hierarchy");
}

bool describesCpu(const YamlNode &spec) {
  return (spec.find("cores") || spec.find("core")) && !spec.find("sms") &&
         !spec.find("hierarchy");
}

static Error checkAccelerator(const YamlNode &spec) {
  if (spec.kind != YamlNode::Map)
    return spec.mismatch(
        "an accelerator spec, with 'format: 1' and a 'hierarchy'");
  if (describesGpu(spec) || describesCpu(spec))
    return spec.error(Twine("this describes a ") +
                      (describesCpu(spec) ? "CPU" : "GPU") +
                      ", but an accelerator with a 'hierarchy' is needed here");
  if (spec.find("workload") && spec.find("hardware"))
    return spec.error(
        "this is a scenario, not hardware; give it as --scenario=" +
        spec.loc.file);
  return checkFormat(spec, specFormat, "a spec");
}

/// Loads what `extends` names, which cannot be another tool's file.
static Expected<YamlNode> loadBase(const YamlNode &name) {
  const auto foreign = [&] {
    return name.error("only a spec can be extended; make one with 'perf-opt "
                      "--arch=" +
                      pathOf(name) + " --describe -o base.yaml'");
  };
  const std::string extension = path::extension(name.text).lower();
  if (extension == ".cfg" || extension == ".m")
    return foreign();
  Expected<YamlNode> base = loadSpecTree(name);
  if (base && base->kind == YamlNode::Map && !base->find("format") &&
      base->find("architecture"))
    return foreign();
  return base;
}

Expected<YamlNode> flattenSpec(YamlNode spec) {
  Expected<std::vector<YamlNode>> chain =
      loadChain(std::move(spec), loadBase, checkAccelerator);
  if (!chain)
    return chain.takeError();
  YamlNode flat = std::move(chain->front());
  if (Error error = applyEdits(flat))
    return error;
  for (YamlNode &variant : llvm::drop_begin(*chain))
    if (Error error = mergeSpec(flat, std::move(variant)))
      return error;
  return flat;
}

} // namespace perf
