// Sorts the files' top-level blocks, and keeps account of what is not used.

#include "formats/timeloop/Design.h"

#include "formats/timeloop/Document.h"
#include "formats/timeloop/Timeloop.h"
#include "support/Files.h"
#include "support/Inputs.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf::timeloop {

static constexpr StringRef blockNames[] = {"architecture",
                                           "arch",
                                           "problem",
                                           "mapping",
                                           "constraints",
                                           "architecture_constraints",
                                           "mapspace_constraints",
                                           "mapspace",
                                           "mapper",
                                           "variables",
                                           "globals",
                                           "ERT",
                                           "ART",
                                           "compound_components",
                                           "components",
                                           "sparse_optimizations",
                                           "dumped_by_timeloop_front_end"};

static bool isAmong(StringRef key, ArrayRef<StringRef> keys) {
  return llvm::any_of(keys, [&](StringRef one) { return sameKey(one, key); });
}

/// Whether leaving `value` out would mean the same to Timeloop.
static bool saysNothing(const YamlNode &value) {
  const StringRef key = value.key;
  if (key.contains_insensitive("ignore") ||
      isAmong(key, {tagKey, "version", "required_actions", "power_gated_at"}))
    return true;
  if (value.kind != YamlNode::Scalar)
    return llvm::all_of(value.children, saysNothing);
  if (sameKey(key, "min_utilization"))
    return StringRef(value.text).trim("0.").empty();
  return sameKey(value.text,
                 sameKey(key, "reduction_supported") ? "true" : "false");
}

void Scope::add(const YamlNode &node, StringRef owner, bool inherited) {
  Value value = evaluate(node);
  bindings.push_back({&node, owner.str(), std::move(value), inherited});
}

Value Scope::evaluate(const YamlNode &node) {
  return timeloop::evaluate(node.text, [&](StringRef name) -> Value {
    for (Binding &binding : llvm::reverse(bindings)) {
      if (sameKey(binding.node->key, name)) {
        binding.used = true;
        return binding.value;
      }
    }
    return {0, "'" + name.str() + "' is not defined before it"};
  });
}

void Design::bind(Scope &scope, const YamlNode *values, StringRef owner,
                  bool inherited) {
  constexpr size_t maxBindings = 1024;
  for (const YamlNode &value : map(values)) {
    if (scope.bindings.size() == maxBindings)
      return fail(value, "this passes the limit of " + Twine(maxBindings) +
                             " attributes and variables in force");
    if (value.kind != YamlNode::Null)
      scope.add(value, owner, inherited);
  }
}

double Design::real(const YamlNode &node, const Value &value, double min,
                    double max) {
  if (node.kind == YamlNode::Scalar && !value.fault.empty())
    fail(node, "cannot work out '" + node.text + "': " + value.fault +
                   "; write a number in its place");
  else if (value.fault.empty() && value.number >= min && value.number <= max)
    return value.number;
  check(node.mismatch("a number from " + exactText(min) + " to " +
                      exactText(max)));
  return std::max(min, 1.0);
}

int64_t Design::whole(const YamlNode &node, const Value &value, int64_t min,
                      int64_t max) {
  const double number = real(node, value, double(min), double(max));
  if (number != std::floor(number))
    check(node.mismatch("a whole number"));
  return int64_t(number);
}

void Design::passOver(StringRef key, StringRef owner) {
  std::vector<std::string> &owners = unused[key.str()];
  if (!owner.empty() && !llvm::is_contained(owners, owner))
    owners.push_back(owner.str());
}

void Design::passOver(const YamlNode &value, StringRef owner) {
  if (!saysNothing(value))
    passOver(value.key, owner);
}

void Design::passOverOthers(const YamlNode &node, ArrayRef<StringRef> known,
                            StringRef owner) {
  for (const YamlNode &value : map(&node)) {
    if (isAmong(value.key, known) || saysNothing(value))
      continue;
    if (closestMatch(value.key, known))
      check(makeError(value.keyLoc, "unknown key '" + value.key + "'; " +
                                        suggest(value.key, known)));
    passOver(value, owner);
  }
}

std::vector<std::string> Design::remarks() const {
  std::vector<std::string> others;
  for (const auto &[key, owners] : unused)
    others.push_back(
        owners.empty() ? key : key + " (" + llvm::join(owners, ", ") + ")");
  std::vector<std::string> sentences;
  if (!others.empty())
    sentences.push_back("These parts of Timeloop's files have no equivalent, "
                        "and are not used: " +
                        llvm::join(others, ", ") + ".");
  llvm::append_range(sentences, assumptions);
  return sentences;
}

const YamlNode *Design::block(StringRef name) const {
  const auto found = blocks.find(name);
  return found == blocks.end() ? nullptr : found->second;
}

void Design::addDirectives(const YamlNode &block, bool inMapping) {
  const YamlNode *items = &block;
  if (block.kind == YamlNode::Map) {
    passOverOthers(block, {"targets", "constraints", "template"}, block.key);
    if (const YamlNode *kind = optional(block, "template");
        kind && !sameKey(kind->text, "uber"))
      passOver(*kind, block.key);
    items = optional(block, block.find("targets") ? "targets" : "constraints");
  }
  for (const YamlNode &item : list(items)) {
    const std::string target =
        text(required(item, item.find("name") ? "name" : "target"));
    const YamlNode *several = optional(item, "constraints");
    for (const YamlNode &one : several ? list(several) : ArrayRef(item)) {
      const YamlNode *attributes = optional(one, "attributes");
      addDirective(attributes ? *attributes : one, target,
                   text(required(one, "type")), inMapping);
    }
  }
}

void Design::readMapper(const YamlNode &block) {
  for (const YamlNode &value : map(&block)) {
    if (!isAmong(value.key, {"optimization_metrics", "optimization_metric"}))
      continue;
    for (const YamlNode &metric :
         list(value.kind == YamlNode::Null ? nullptr : &value)) {
      if (objective.empty() && isAmong(metric.text, {"edp", "energy", "delay"}))
        objective = sameKey(metric.text, "delay")
                        ? "latency"
                        : StringRef(metric.text).lower();
      else
        passOver("the metric " + metric.text, "mapper");
    }
  }
  passOver("the search settings", "mapper");
}

void Design::addBlock(const YamlNode &value) {
  const StringRef key = value.key;
  if (saysNothing(value) || isAmong(key, {"ERT", "ART"}))
    return;
  if (key.ends_with_insensitive("constraints") || sameKey(key, "mapspace"))
    return addDirectives(value, /*inMapping=*/false);
  if (sameKey(key, "sparse_optimizations")) {
    passOverOthers(value, {"targets"}, key);
    for (const YamlNode &item : list(optional(value, "targets")))
      sparseTargets.emplace_back(
          &required(item, item.find("target") ? "target" : "name"), &item);
    return;
  }
  for (const StringRef name :
       {"architecture", "problem", "mapping", "mapper", "variables"}) {
    if (!sameKey(key, name) &&
        !(name == "architecture" && sameKey(key, "arch")))
      continue;
    if (const auto [first, isNew] = blocks.try_emplace(name, &value); !isNew)
      check(makeError(value.keyLoc,
                      "a run has one '" + name + "', and there is another at " +
                          first->second->keyLoc.str() + "; leave one out"));
    return;
  }
  if (!isAmong(key, blockNames) && closestMatch(key, blockNames))
    check(makeError(value.keyLoc,
                    "unknown key '" + key + "'; " + suggest(key, blockNames)));
  if (!sameKey(key, "dumped_by_timeloop_front_end"))
    passOver(value, "");
}

Design::Design(ArrayRef<SourceFile> files) {
  unnamed = "this entry";
  documents.resize(files.size());
  for (const auto [file, document] : llvm::zip(files, documents)) {
    check(readDocument(file).moveInto(document));
    if (document.kind != YamlNode::Map && document.kind != YamlNode::Null)
      check(document.mismatch("a Timeloop file, with a block such as "
                              "'architecture', 'problem' or 'mapping'"));
    if (failed())
      return;
    if (document.find("hierarchy"))
      fail(document, "this is a spec, not a Timeloop file; give it to --arch "
                     "by itself");
    check(tables.add(document));
    for (const YamlNode &value : document.children)
      addBlock(value);
  }
  if (const YamlNode *mapper = block("mapper"))
    readMapper(*mapper);
  if (const YamlNode *architecture = block("architecture"))
    readArchitecture(*this, *architecture);
  if (const YamlNode *mapping = block("mapping"))
    addDirectives(*mapping, /*inMapping=*/true);
  if (const YamlNode *problem = block("problem"))
    readProblem(*this, *problem);
  if (!failed())
    readDirectives();
}

/// Gives the texts of `paths` to `read`.
template <typename T>
static Expected<T>
withFiles(ArrayRef<std::string> paths,
          llvm::function_ref<Expected<T>(ArrayRef<SourceFile>)> read) {
  std::vector<std::string> texts(paths.size());
  std::vector<SourceFile> files;
  for (const auto [path, text] : llvm::zip(paths, texts)) {
    if (Error error = readTextFile(path, maxYamlBytes).moveInto(text))
      return error;
    files.push_back({path, text});
  }
  return read(files);
}

} // namespace perf::timeloop

namespace perf {

/// A file is told by its start.
static constexpr size_t sniffedBytes = 1 << 16;

bool isTimeloop(const SourceFile &file) {
  bool found = false;
  for (StringRef line :
       llvm::split(file.contents.take_front(sniffedBytes), '\n')) {
    line = line.split('#').first;
    const StringRef key = line.split(':').first.trim(" \t{\"'");
    if (line.contains_insensitive("hierarchy:") ||
        line.starts_with_insensitive("format:"))
      return false;
    found |=
        line.starts_with("{{") || line.starts_with("{%") ||
        (line.contains(':') && timeloop::isAmong(key, timeloop::blockNames));
  }
  return found;
}

static bool isTimeloopPath(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return false;
  noteInput(path);
  // With a terminator, a file of whole pages would be copied and not mapped.
  const auto bytes = llvm::MemoryBuffer::getFile(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!bytes)
    return false;
  const std::optional<std::string> text = llvm::expectedToOptional(
      decodeText((*bytes)->getBuffer().take_front(sniffedBytes), path));
  return text && isTimeloop({path, *text});
}

std::vector<std::string> timeloopPaths(StringRef list) {
  std::vector<std::string> paths;
  while (!list.empty()) {
    // The longest start that is a file, or else all before the first comma.
    StringRef path = list;
    while (path.contains(',') && !llvm::sys::fs::exists(path))
      path = path.rsplit(',').first;
    list = list.substr(path.size() + 1).ltrim(' ');
    if (!path.empty())
      paths.push_back(path.str());
  }
  if (llvm::none_of(paths, isTimeloopPath))
    paths.clear();
  return paths;
}

Expected<Accelerator> loadTimeloopHardware(ArrayRef<std::string> paths,
                                           ArrayRef<std::string> overrides) {
  return timeloop::withFiles<Accelerator>(
      paths, [&](ArrayRef<SourceFile> files) {
        return readTimeloopHardware(files, overrides);
      });
}

Expected<TimeloopSurvey> surveyTimeloop(ArrayRef<std::string> paths) {
  return timeloop::withFiles<TimeloopSurvey>(
      paths, [](ArrayRef<SourceFile> files) -> Expected<TimeloopSurvey> {
        timeloop::Design design(files);
        if (Error error = design.takeError())
          return error;
        TimeloopSurvey survey{.objective = design.objective};
        if (const YamlNode *block = design.block("architecture"))
          survey.architecture = block->keyLoc;
        if (const YamlNode *block = design.block("problem"))
          survey.problemFile = block->keyLoc.file;
        return survey;
      });
}

} // namespace perf
