#include "workloads/scenario/Scenario.h"

#include "support/Suggest.h"
#include "support/YamlText.h"
#include "workloads/scenario/ServeBlock.h"
#include "workloads/scenario/TrainBlock.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::scenario {

static constexpr Key workloadKeys[] = {
    {"model", Key::Text, "A shipped workload, or any file that perf-opt reads"},
    {"dim", Key::Pairs, "Binds dynamic dimensions, as --dim does"},
    {"precision", Key::Texts, "Recasts the workload, as --precision does"},
    {"entry", Key::Text, "The function, if there are several"},
    {"kind", Key::Texts, "What arguments hold, as in arg1=parameter"}};

static constexpr Key hardwareKeys[] = {
    {"arch", Key::Text, "A cluster or a single chip, as --arch names it"},
    {"devices", Key::Integer, "How many devices are used", 1, mostDevices},
    {"device", Key::Text, "A chip that takes the place of the cluster's"},
    {"set", Key::Pairs, "Overrides of the spec, as --set gives them"},
    {"profile", Key::Text, "The stack that the kernels run under"},
    {"fusion", Key::Text, "As --fusion"},
    {"run", Key::Pairs, "As --run"}};

static constexpr StringRef viewNames[] = {"system", "kernels"};

static ArrayRef<Key> blocks() {
  static const Key keys[] = {
      {.name = "train",
       .type = Key::Group,
       .help = "A training step",
       .members = trainKeys()},
      {.name = "serve",
       .type = Key::Group,
       .help = "A language model under a load of requests",
       .members = serveKeys()},
      {.name = "infer",
       .type = Key::Group,
       .help = "One run on one device",
       .members = inferKeys()}};
  return keys;
}

ArrayRef<Key> scenarioKeys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> all = {
        {"format", Key::Integer, "The version of these keys", 1,
         scenarioFormat},
        {"description", Key::Text, "One line on what is asked"},
        {.name = "workload",
         .type = Key::Group,
         .help = "What runs",
         .members = workloadKeys,
         .abbreviates = true},
        {.name = "hardware",
         .type = Key::Group,
         .help = "What it runs on",
         .members = hardwareKeys,
         .abbreviates = true},
        {"variants", Key::Pairs,
         "Named sets of overrides, each run and compared with the main run"},
        {.name = "view",
         .type = Key::Choice,
         .help = "'kernels' lists every kernel of one device's share",
         .choices = viewNames}};
    llvm::append_range(all, blocks());
    return all;
  }();
  return keys;
}

ArrayRef<CatalogEntry> scenarioCatalog() {
  static const CatalogEntry entries[] = {
#include "workloads/scenario/ScenarioEntries.inc"
  };
  return entries;
}

bool setsBlock(StringRef assignment) {
  return findKey(blocks(),
                 assignment.split('=').first.split('.').first.trim()) !=
         nullptr;
}

static Expected<YamlNode> readDocument(std::string &name) {
  if (llvm::sys::fs::exists(name) && !llvm::sys::fs::is_directory(name))
    return readYamlFile(name);
  std::vector<StringRef> names;
  for (const CatalogEntry &entry : scenarioCatalog()) {
    names.push_back(entry.name);
    if (entry.name.equals_insensitive(name)) {
      name = entry.name.str();
      return parseYaml(entry.text, name);
    }
  }
  std::string message = "there is no such file or shipped scenario";
  if (const std::optional<StringRef> near = closestMatch(name, names))
    message += "; did you mean '" + near->str() + "'?";
  return makeError({name}, message,
                   {{{}, "--list-scenarios lists those that are shipped"}});
}

Expected<Scenario> Scenario::load(StringRef nameOrFile) {
  if (nameOrFile.empty())
    return Scenario();
  std::string name = nameOrFile.str();
  Expected<YamlNode> root = readDocument(name);
  if (!root)
    return root.takeError();
  if (root->find("vary") || root->find("scenario"))
    return makeError(
        {name}, "this is a sweep, not a scenario; give it to perf-explore");
  if (root->find("hierarchy") || root->find("extends"))
    return makeError(
        {name}, "this is hardware, not a scenario; give it as --arch=" + name);
  if (Error error = checkFormat(*root, scenarioFormat, "a scenario"))
    return error;
  return read(std::move(*root), name);
}

Expected<Scenario> Scenario::read(YamlNode root, StringRef name) {
  // One within a sweep may leave its version out.
  if (root.find("format"))
    if (Error error = checkFormat(root, scenarioFormat, "a scenario"))
      return error;
  root.keyLoc = root.loc;
  if (Error error = checkValues(root, scenarioKeys(), "a scenario"))
    return error;
  Scenario scenario;
  scenario.name = name.str();
  scenario.root = std::move(root);
  return scenario;
}

Error Scenario::set(StringRef assignment, const SourceLoc &loc) {
  const auto [key, text] = assignment.split('=');
  if (text.trim().empty())
    return makeError(loc, "expected KEY=VALUE, such as 'train.tp=8'");
  Expected<YamlNode> value = parseYamlAt(text, loc);
  if (!value)
    return value.takeError();
  return set(key.trim(), std::move(*value));
}

llvm::SmallVector<StringRef> pathOf(StringRef key) {
  if (sameKey(key, "devices") || sameKey(key, "device"))
    return {"hardware", key};
  if (key.consume_front("hardware.set.") ||
      !findKey(scenarioKeys(), key.split('.').first))
    return {"hardware", "set", key};
  llvm::SmallVector<StringRef> path;
  key.split(path, '.', key.starts_with("workload.dim.") ? 2 : -1);
  return path;
}

/// The path of `block`, or of its `load`, if that has `key`; or else "".
static std::string homeOf(StringRef key, const Key &block) {
  if (findKey(block.members, key))
    return block.name.str();
  const Key *load = findKey(block.members, "load");
  return load && findKey(load->members, key) ? block.name.str() + ".load" : "";
}

Error Scenario::set(StringRef key, YamlNode value) {
  const llvm::SmallVector<StringRef> path = pathOf(key);
  if (llvm::is_contained(path, "") || path.size() > maxYamlDepth)
    return value.error("'" + key + "' is not a key, such as 'train.tp'");
  if (path.front() == "hardware" && !key.starts_with("hardware"))
    for (const Key &block : blocks())
      if (const std::string home = homeOf(key, block);
          root.find(block.name) && !home.empty())
        return value.error("'" + key + "' is a key of '" + home + "'; write " +
                           home + "." + key);
  YamlNode *owner = &root;
  for (const StringRef part : llvm::drop_end(path)) {
    if (!owner->find(part))
      owner->set(part, {YamlNode::Map, value.loc});
    owner = owner->find(part);
    if (owner->kind != YamlNode::Map)
      return value.error("'" + part + "' has no keys; set all of it");
  }
  if (value.kind == YamlNode::Null)
    owner->erase(path.back());
  else
    owner->set(path.back(), std::move(value));
  return checkValues(root, scenarioKeys(), "a scenario");
}

Error Scenario::check() {
  if (Error error = checkValues(root, scenarioKeys(), "a scenario"))
    return error;
  if (!workload().find("model"))
    return makeError(values().loc("workload"),
                     "no workload is named; give one, such as llama-2-7b, in "
                     "'workload' or on the command line");
  if (!hardware().find("arch"))
    return makeError(values().loc("hardware"),
                     "no hardware is named; give some, such as "
                     "cluster/h100_sxm, in 'hardware' or with --arch");
  std::vector<StringRef> names;
  for (const Key &key : blocks())
    names.push_back(key.name);
  if (llvm::count_if(names, [&](StringRef key) { return root.find(key); }) != 1)
    return root.error("a scenario needs exactly one block: " +
                      quotedList(names));
  if (const YamlNode *variants = root.find("variants")) {
    if (variants->children.size() > mostVariants)
      return variants->error("a scenario may have at most " +
                             llvm::Twine(mostVariants) + " variants");
    for (const YamlNode &each : variants->children)
      if (each.kind != YamlNode::Map)
        return each.mismatch("overrides, such as '{train.tp: 4}'");
  }
  return Error::success();
}

StringRef Scenario::block() const {
  return llvm::find_if(blocks(),
                       [&](const Key &key) { return root.find(key.name); })
      ->name;
}

std::vector<std::string> Scenario::variantNames() const {
  std::vector<std::string> names;
  if (const YamlNode *variants = root.find("variants"))
    for (const YamlNode &each : variants->children)
      names.push_back(each.key);
  return names;
}

/// A map that is given for a group changes only the keys that it has.
static Error merge(Scenario &scenario, const std::string &key,
                   const YamlNode &value) {
  if (value.kind != YamlNode::Map || !findKey(scenarioKeys(), key))
    return scenario.set(key, value);
  for (const YamlNode &child : value.children)
    if (Error error = scenario.set(key + "." + child.key, child))
      return error;
  return Error::success();
}

Expected<Scenario> Scenario::variant(StringRef variantName) const {
  Scenario changed = *this;
  changed.root.erase("variants");
  for (const YamlNode &value :
       values().group("variants").find(variantName)->children)
    if (Error error = merge(changed, value.key, value))
      return error;
  if (Error error = changed.check())
    return error;
  return changed;
}

Expected<Scenario> Scenario::with(ArrayRef<std::string> assignments) const {
  Scenario changed = *this;
  for (const std::string &each : assignments)
    if (Error error = changed.set(each, SourceLoc{"--set " + each}))
      return error;
  if (Error error = changed.check())
    return error;
  return changed;
}

} // namespace perf::scenario
