#include "arch-specs/SpecLayers.h"

#include "arch-specs/SpecSource.h"
#include "arch-specs/ValueText.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

const YamlNode *Layers::find(StringRef key, size_t last) const {
  for (const YamlNode &layer : llvm::reverse(layers.take_front(last + 1)))
    if (const YamlNode *value = layer.find(key))
      return value;
  return nullptr;
}

Error Layers::readTitle(std::string &name,
                        std::vector<std::string> &assumptions) const {
  name = llvm::sys::path::stem(own().loc.file).str();
  if (const YamlNode *node = Layers(layers.take_back(2)).find("name"))
    if (Error error = node->asString().moveInto(name))
      return error;
  ArrayRef<YamlNode> sentences;
  if (const YamlNode *assumed = find("assumed"))
    if (Error error = assumed->asList().moveInto(sentences))
      return error;
  for (const YamlNode &each : sentences)
    if (Error error = each.asString().moveInto(assumptions.emplace_back()))
      return error;
  return Error::success();
}

bool isOrExtends(StringRef nameOrFile,
                 llvm::function_ref<bool(const YamlNode &)> describes) {
  YamlNode name{YamlNode::Scalar, {}, nameOrFile.str()};
  // A pipe can be read only once.
  if (llvm::sys::fs::exists(nameOrFile) &&
      !llvm::sys::fs::is_regular_file(nameOrFile) &&
      !llvm::sys::fs::is_directory(nameOrFile))
    return false;
  for (unsigned depth = 0; depth < maxSpecChain; ++depth) {
    const std::optional<YamlNode> spec =
        llvm::expectedToOptional(loadSpecTree(name));
    if (!spec || describes(*spec) || !spec->find("extends"))
      return spec && describes(*spec);
    name = *spec->find("extends");
  }
  return false;
}

/// Fails if the last of `chain` extends one of them, in `file`.
static Error checkCycle(ArrayRef<YamlNode> chain, const std::string &file) {
  const ArrayRef<YamlNode> cycle = chain.drop_until([&](const YamlNode &spec) {
    return spec.loc.file == file ||
           llvm::sys::fs::equivalent(spec.loc.file, file);
  });
  if (cycle.empty())
    return Error::success();
  std::string names;
  for (const YamlNode &spec : cycle)
    names += "'" + spec.loc.file + "' extends ";
  return chain.back().find("extends")->error(
      "'extends' makes a cycle: " + names + "'" + cycle.front().loc.file +
      "'; remove one of these links");
}

Expected<std::vector<YamlNode>>
loadChain(Expected<YamlNode> spec,
          llvm::function_ref<Expected<YamlNode>(const YamlNode &)> load,
          llvm::function_ref<Error(YamlNode &)> check) {
  std::vector<YamlNode> chain;
  while (spec) {
    if (Error error = check(*spec))
      return error;
    if (Error error = checkCycle(chain, spec->loc.file))
      return error;
    if (chain.size() == maxSpecChain)
      return chain.back().find("extends")->error(
          "this passes the limit of " + Twine(maxSpecChain) +
          " specs that extend one another");
    const YamlNode *base = chain.emplace_back(std::move(*spec)).find("extends");
    if (!base) {
      std::ranges::reverse(chain);
      return chain;
    }
    spec = load(*base);
  }
  return spec.takeError();
}

static Error checkKind(const YamlNode &spec, StringRef kind, int64_t wanted) {
  const bool isGpu = kind == "GPU";
  if (spec.kind != YamlNode::Map)
    return spec.mismatch("a " + kind + " spec, with 'format: 1' and '" +
                         (isGpu ? "sms'" : "cores'"));
  if (Error error = checkFormat(spec, wanted, "a spec"))
    return error;
  if (const YamlNode *hierarchy = spec.find("hierarchy"))
    return makeError(hierarchy->keyLoc,
                     "a 'hierarchy' describes an accelerator, but a " + kind +
                         " is needed here");
  if (isGpu ? describesCpu(spec) : spec.find("sms") != nullptr)
    return spec.error(Twine("this describes a ") + (isGpu ? "CPU" : "GPU") +
                      ", but a " + kind + " is needed here");
  return Error::success();
}

Expected<std::vector<YamlNode>>
loadLayers(StringRef nameOrFile, StringRef kind, int64_t format,
           llvm::function_ref<Error(YamlNode &)> check) {
  return loadChain(loadSpecTree({YamlNode::Scalar, {}, nameOrFile.str()}),
                   loadSpecTree, [&](YamlNode &spec) -> Error {
                     if (Error error = checkKind(spec, kind, format))
                       return error;
                     return check(spec);
                   });
}

Expected<YamlNode> readOverride(StringRef assignment, StringRef kind) {
  const SourceLoc loc{("--set " + assignment).str()};
  const StringRef key = assignment.split('=').first.trim();
  const StringRef value = assignment.split('=').second.trim();
  if (key.empty() || value.empty())
    return makeError(loc, Twine("expected KEY=VALUE, such as 'bandwidth=") +
                              (kind == "GPU" ? "2TB/s'" : "25GB/s'"));
  if (sameKey(key, "extends") || sameKey(key, "format"))
    return makeError(loc, "'" + key + "' is set only in a " + kind + "'s file");
  return YamlNode{YamlNode::Scalar, loc, value.str(), {}, key.str(), loc};
}

Expected<double> readFigure(const YamlNode &node, Measure measure, double least,
                            double most) {
  Expected<Reading> reading = node.asQuantity(measure);
  if (!reading)
    return reading.takeError();
  if (reading->value < least || reading->value > most)
    return node.mismatch("from " + briefText({least, measure}) + " to " +
                         briefText({most, measure}));
  return reading->value;
}

Error FigureKey::read(const YamlNode *given) const {
  double figure = byDefault;
  if (given)
    if (Error error = readFigure(*given, measure, least, most).moveInto(figure))
      return error;
  *value = figure / unit;
  return Error::success();
}

std::string FigureKey::defaultText() const {
  return briefText({byDefault, measure});
}

std::string describeAssumed(ArrayRef<std::string> sentences) {
  std::string text = sentences.empty() ? "" : "assumed:\n";
  for (const std::string &sentence : sentences)
    text += "  - " + quotedText(sentence) + "\n";
  return text;
}

} // namespace perf
