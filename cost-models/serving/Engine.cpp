#include "cost-models/serving/Engine.h"

#include "cost-models/ProfileText.h"
#include "cost-models/parallel/Framework.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::serving {

ArrayRef<EngineConstant> engineConstants() {
  static constexpr EngineConstant constants[termCount] = {
      {"matrix_scale", 0.3, 10, 1, 1.2},
      {"narrow_scale", 0.3, 10, 1, 1.2},
      {"expert_scale", 0.3, 10, 1, 1.3},
      {"attention_scale", 0.3, 10, 1, 1.3},
      {"vector_scale", 0.1, 20, 1, 1.5},
      {"link_scale", 0.2, 20, 1, 1.5},
      {"step_us", 0, 1e6, 500, 3, 1e-6},
      {"launch_us", 0, 1e3, 1, 3, 1e-6},
      {"sequence_us", 0, 1e4, 10, 3, 1e-6},
      {"dispatch_us", 0, 1e3, 40, 1.5, 1e-6},
      {"request_ms", 0, 1e4, 20, 3, 1e-3},
      {"prompt_token_us", 0, 1e3, 3, 3, 1e-6}};
  return constants;
}

Terms Engine::weights() const {
  Terms seconds = constants;
  for (const auto [own, constant] : llvm::zip_equal(seconds, engineConstants()))
    own *= constant.unit;
  return seconds;
}

static Error readHabits(const YamlNode &node, Engine &own) {
  if (Error error =
          readChoice(node, "scheduler", schedulerNames, own.policy.scheduler))
    return error;
  for (const auto &[key, limit] :
       {std::pair("max_sequences", &own.policy.maxSequences),
        std::pair("max_batched_tokens", &own.policy.maxBatchedTokens),
        std::pair("block_tokens", &own.policy.blockTokens)})
    if (const YamlNode *value = node.find(key))
      if (Error error = value->asInteger(1, 1 << 24).moveInto(*limit))
        return error;
  if (const YamlNode *share = node.find("memory_share"))
    return share->asNumber(0.01, 1).moveInto(own.memoryShare);
  return Error::success();
}

static Error readFit(const YamlNode &node, Engine &own) {
  std::map<std::string, double> values;
  if (Error error = readConstants(node, "constants", engineConstants(), values))
    return error;
  for (const auto [value, constant] :
       llvm::zip_equal(own.constants, engineConstants()))
    if (const auto given = values.extract(constant.key.str()))
      value = given.mapped();
  return readFitted(node, keysOf(engineConstants()),
                    parallel::maxFittedConstants, own.fit);
}

static Error readEngine(const YamlNode &node, Engine &own) {
  if (Error error =
          node.checkKeys({"name", "aliases", "since", "description", "kernels",
                          "scheduler", "max_sequences", "max_batched_tokens",
                          "block_tokens", "reserves_output", "memory_share",
                          "narrow_cache", "fit", "rows", "spread", "constants"},
                         "an engine"))
    return error;
  if (Error error = node.require("name", "an engine").takeError())
    return error;
  if (Error error = readAll(
          node, "name", own.name, "aliases", own.aliases, "since", own.since,
          "description", own.description, "kernels", own.kernels,
          "reserves_output", own.policy.reservesOutput, "narrow_cache",
          own.narrowCache, "rows", own.rows, "spread", own.spread))
    return error;
  if (Error error = readHabits(node, own))
    return error;
  return readFit(node, own);
}

static Expected<std::vector<Engine>> readProfile(Expected<YamlNode> root) {
  return readEntries(std::move(root), "engines", "a profile of serving engines",
                     readEngine);
}

ArrayRef<Engine> shippedEngines() {
  static const CatalogEntry files[] = {
#include "cost-models/Engines.inc"
  };
  static const std::vector<Engine> engines =
      llvm::cantFail(readProfile(parseYaml(files[0].text, files[0].name)));
  return engines;
}

bool isCalled(const Engine &engine, StringRef name) {
  return sameKey(engine.name, name) ||
         llvm::any_of(engine.aliases,
                      [&](StringRef alias) { return sameKey(alias, name); });
}

/// The numbers that start a version such as "v1.2.0rc3".
static std::vector<unsigned> numbersOf(StringRef version) {
  std::vector<unsigned> numbers;
  version.consume_front_insensitive("v");
  for (unsigned number = 0; !version.consumeInteger(10, number);) {
    numbers.push_back(number);
    // A spreadsheet takes 0.12 for a number, and may write a decimal comma.
    if (!version.consume_front(".") && !version.consume_front(","))
      break;
  }
  return numbers;
}

const Engine &nearestEngine(ArrayRef<Engine> engines, StringRef name,
                            StringRef version) {
  const std::vector<unsigned> wanted = numbersOf(version);
  const auto likeness = [&](const Engine &engine) {
    const std::vector<unsigned> since = numbersOf(engine.since);
    const bool named = isCalled(engine, name);
    return std::tuple(named, engine.name == engines.front().name,
                      !named || wanted.empty() || since <= wanted, since);
  };
  return *llvm::max_element(engines, [&](const Engine &a, const Engine &b) {
    return likeness(a) < likeness(b);
  });
}

Expected<std::vector<Engine>> loadEngines(StringRef nameOrFile) {
  if (llvm::sys::fs::is_regular_file(nameOrFile))
    return readProfile(readYamlFile(nameOrFile));
  const StringRef start = nameOrFile.take_until(llvm::isDigit);
  const StringRef name = start.rtrim("v").rtrim(" -_@=");
  std::vector<StringRef> names;
  for (const Engine &engine : shippedEngines()) {
    if (nameOrFile.empty() || isCalled(engine, name))
      return std::vector{nearestEngine(shippedEngines(), engine.name,
                                       nameOrFile.substr(start.size()))};
    if (!llvm::is_contained(names, engine.name))
      names.emplace_back(engine.name);
  }
  return makeError({}, "'" + nameOrFile +
                           "' is neither a serving engine nor a file; " +
                           suggest(name, names));
}

Expected<std::shared_ptr<const Engine>> loadEngine(StringRef nameOrFile) {
  Expected<std::vector<Engine>> all = loadEngines(nameOrFile);
  if (!all)
    return all.takeError();
  return std::make_shared<const Engine>(std::move(all->front()));
}

std::string kernelProfile(const Engine &engine) { return engine.kernels; }

Policy defaultPolicy(const Engine &engine) { return engine.policy; }

std::string writeEngines(ArrayRef<Engine> engines) {
  std::string text = "format: 1\nengines:\n";
  llvm::raw_string_ostream os(text);
  const auto number = [](double value) { return llvm::format("%.4g", value); };
  for (const Engine &own : engines) {
    os << "  - name: " << quotedText(own.name) << "\n    aliases: ["
       << llvm::join(llvm::map_range(own.aliases, quotedText), ", ")
       << "]\n    since: " << quotedText(own.since)
       << "\n    description: " << quotedText(own.description)
       << "\n    kernels: " << quotedText(own.kernels)
       << "\n    scheduler: " << schedulerNames[unsigned(own.policy.scheduler)]
       << "\n    max_sequences: " << own.policy.maxSequences
       << "\n    max_batched_tokens: " << own.policy.maxBatchedTokens
       << "\n    block_tokens: " << own.policy.blockTokens
       << "\n    reserves_output: "
       << llvm::toStringRef(own.policy.reservesOutput)
       << "\n    memory_share: " << number(own.memoryShare)
       << "\n    narrow_cache: " << llvm::toStringRef(own.narrowCache)
       << "\n    fit: [" << llvm::join(own.fit, ", ")
       << "]\n    rows: " << own.rows << "\n    spread: " << number(own.spread)
       << "\n";
    StringRef heading = "    constants:\n";
    for (const auto [term, constant] : llvm::enumerate(engineConstants()))
      if (own.constants[term] != Engine().constants[term])
        os << std::exchange(heading, "") << "      " << constant.key << ": "
           << number(own.constants[term]) << "\n";
  }
  return text;
}

} // namespace perf::serving
