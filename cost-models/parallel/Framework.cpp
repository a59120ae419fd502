#include "cost-models/parallel/Framework.h"

#include "cost-models/ProfileText.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::parallel {

ArrayRef<FrameworkConstant> frameworkConstants() {
  static constexpr FrameworkConstant constants[] = {
      {"matrix_scale", &Framework::matrixScale, 0.3, 10, 1.3},
      {"narrow_scale", &Framework::narrowScale, 0.3, 10, 1.3},
      {"expert_scale", &Framework::expertScale, 0.3, 10, 1.5},
      {"attention_scale", &Framework::attentionScale, 0.3, 10, 1.5},
      {"attention_tflops", &Framework::attentionTflops, 0, 1e6, 2},
      {"vector_scale", &Framework::vectorScale, 0.1, 20, 2},
      {"link_scale", &Framework::linkScale, 0.2, 20, 1.5},
      {"routing_scale", &Framework::routingScale, 0.1, 10, 2},
      {"overlap", &Framework::overlap, 0.01, 1, 1.5},
      {"dispatch_us", &Framework::dispatchUs, 0.1, 1000, 3},
      {"state_scale", &Framework::stateScale, 0.3, 5, 1.5},
      {"reserve_gib", &Framework::reserveGib, 0.01, 100, 3}};
  return constants;
}

static Error readFramework(const YamlNode &node, Framework &own) {
  if (Error error = node.checkKeys(
          {"name", "description", "kernels", "sharding", "sequence_parallel",
           "overlaps", "wide_gradients", "fused_accumulation", "bucket_mib",
           "loss_bytes", "selective_share", "fit", "rows", "spread",
           "constants"},
          "a framework"))
    return error;
  if (Error error = node.require("name", "a framework").takeError())
    return error;
  if (Error error = readAll(
          node, "name", own.name, "description", own.description, "kernels",
          own.kernels, "sequence_parallel", own.sequenceParallel,
          "fused_accumulation", own.fusedAccumulation, "bucket_mib",
          own.bucketMib, "loss_bytes", own.lossBytes, "rows", own.rows,
          "spread", own.spread))
    return error;
  if (const YamlNode *share = node.find("selective_share"))
    if (Error error = share->asNumber(0, 1).moveInto(own.selectiveShare))
      return error;
  if (Error error = readChoice(node, "sharding", shardingNames, own.sharding))
    return error;
  if (Error error = readChoices(node, "overlaps", axisNames, own.overlaps))
    return error;
  if (Error error = readChoices(node, "wide_gradients", {"f16", "bf16"},
                                own.wideGradients))
    return error;
  if (Error error = readFitted(node, keysOf(frameworkConstants()),
                               maxFittedConstants, own.fit))
    return error;
  return readMembers(node, frameworkConstants(), own);
}

static Expected<std::vector<Framework>> readProfile(Expected<YamlNode> root) {
  return readEntries(std::move(root), "frameworks",
                     "a profile of training frameworks", readFramework);
}

ArrayRef<Framework> shippedFrameworks() {
  static const CatalogEntry files[] = {
#include "cost-models/Frameworks.inc"
  };
  static const std::vector<Framework> frameworks =
      llvm::cantFail(readProfile(parseYaml(files[0].text, files[0].name)));
  return frameworks;
}

Expected<std::vector<Framework>> loadFrameworks(StringRef nameOrFile) {
  std::vector<StringRef> names;
  for (const Framework &framework : shippedFrameworks()) {
    if (sameKey(framework.name, nameOrFile))
      return std::vector{framework};
    names.emplace_back(framework.name);
  }
  if (llvm::sys::fs::exists(nameOrFile))
    return readProfile(readYamlFile(nameOrFile));
  return makeError({}, "'" + nameOrFile +
                           "' is neither a training framework nor a file; " +
                           suggest(nameOrFile, names));
}

Expected<std::shared_ptr<const Framework>> loadFramework(StringRef nameOrFile) {
  if (nameOrFile.empty())
    return std::make_shared<const Framework>(shippedFrameworks().front());
  Expected<std::vector<Framework>> all = loadFrameworks(nameOrFile);
  if (!all)
    return all.takeError();
  return std::make_shared<const Framework>(std::move(all->front()));
}

std::string kernelProfile(const Framework &framework) {
  return framework.kernels;
}

std::string writeFrameworks(ArrayRef<Framework> frameworks) {
  std::string text = "format: 1\nframeworks:\n";
  llvm::raw_string_ostream os(text);
  const auto list = [](ArrayRef<std::string> items) {
    return "[" + llvm::join(items, ", ") + "]";
  };
  const auto number = [](double value) { return llvm::format("%.4g", value); };
  for (const Framework &own : frameworks) {
    os << "  - name: " << quotedText(own.name)
       << "\n    description: " << quotedText(own.description)
       << "\n    kernels: " << quotedText(own.kernels)
       << "\n    sharding: " << shardingNames[unsigned(own.sharding)]
       << "\n    sequence_parallel: " << llvm::toStringRef(own.sequenceParallel)
       << "\n    overlaps: " << list(own.overlaps)
       << "\n    wide_gradients: " << list(own.wideGradients)
       << "\n    fused_accumulation: "
       << llvm::toStringRef(own.fusedAccumulation)
       << "\n    bucket_mib: " << number(own.bucketMib)
       << "\n    loss_bytes: " << number(own.lossBytes)
       << "\n    selective_share: " << number(own.selectiveShare)
       << "\n    fit: " << list(own.fit) << "\n    rows: " << own.rows
       << "\n    spread: " << number(own.spread) << "\n";
    StringRef heading = "    constants:\n";
    for (const FrameworkConstant &constant : frameworkConstants())
      if (own.*constant.member != Framework().*constant.member)
        os << std::exchange(heading, "") << "      " << constant.key << ": "
           << number(own.*constant.member) << "\n";
  }
  return text;
}

size_t sharedLetters(const Framework &framework, StringRef name) {
  const auto wordsOf = [](StringRef text) {
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(text, words, " -_/\u00A0");
    return words;
  };
  const auto wanted = wordsOf(name);
  size_t letters = 0;
  for (const StringRef word : wordsOf(framework.name))
    if (llvm::any_of(wanted,
                     [&](StringRef other) { return sameKey(word, other); }))
      letters += word.size();
  return letters;
}

const Framework &nearestFramework(ArrayRef<Framework> frameworks,
                                  StringRef name) {
  return *llvm::max_element(frameworks, [&](const auto &a, const auto &b) {
    return sharedLetters(a, name) < sharedLetters(b, name);
  });
}

} // namespace perf::parallel
