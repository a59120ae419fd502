#include "passes/estimate/Workload.h"

#include "cost-models/graph/Expand.h"
#include "dialects/Convert.h"
#include "dialects/Densities.h"
#include "dialects/Details.h"
#include "mapper/fusion/Resolve.h"
#include "passes/reports/Estimate.h"
#include "support/Suggest.h"
#include "workloads/GraphModule.h"

using namespace mlir;

namespace perf {

using ir::PerfDialect;

/// The settings that are one text each, by the names of their flags.
static constexpr std::pair<StringRef, std::string Settings::*> textSettings[] =
    {{"arch", &Settings::arch},
     {"profile", &Settings::profile},
     {"fusion", &Settings::fusion},
     {"fusion-search", &Settings::fusionSearch},
     {"objective", &Settings::objective},
     {"mapspace", &Settings::mapspace},
     {"dataflow", &Settings::dataflow},
     {"layer", &Settings::layer},
     {"max-latency", &Settings::maxLatency},
     {"max-energy", &Settings::maxEnergy},
     {"work-limit", &Settings::workLimit}};
static constexpr std::pair<StringRef, std::vector<std::string> Settings::*>
    listSettings[] = {{"set", &Settings::overrides}, {"run", &Settings::run}};

static llvm::Expected<Settings> recordedSettings(ModuleOp module) {
  Settings settings;
  const auto record =
      module->getAttrOfType<DictionaryAttr>(PerfDialect::settingsAttrName);
  if (!record)
    return settings;
  auto keys = llvm::to_vector(llvm::make_first_range(textSettings));
  llvm::append_range(keys, llvm::make_first_range(listSettings));
  for (const NamedAttribute entry : record) {
    const StringRef key = entry.getName();
    const auto *known = llvm::find(keys, key);
    if (known == keys.end())
      return makeError({}, "'perf.settings' has the unknown key '" + key +
                               "'; " + suggest(key, keys));
    const auto text = dyn_cast<StringAttr>(entry.getValue());
    const auto list = dyn_cast<ArrayAttr>(entry.getValue());
    const size_t index = known - keys.begin();
    const bool isList = index >= std::size(textSettings);
    if (!isList && text)
      settings.*textSettings[index].second = text.str();
    else if (isList && list && llvm::all_of(list, llvm::IsaPred<StringAttr>))
      for (const StringRef each : list.getAsValueRange<StringAttr>())
        (settings.*listSettings[index - std::size(textSettings)].second)
            .push_back(each.str());
    else
      return makeError({}, "'" + key + "' in 'perf.settings' must be a " +
                               (isList ? "list of strings" : "string"));
  }
  return settings;
}

void startEstimate(ModuleOp module, const Settings &settings) {
  Builder builder(module);
  NamedAttrList record;
  for (const auto &[key, member] : textSettings)
    if (!(settings.*member).empty())
      record.set(key, builder.getStringAttr(settings.*member));
  for (const auto &[key, member] : listSettings)
    if (!(settings.*member).empty())
      record.set(key, builder.getStrArrayAttr(
                          llvm::to_vector_of<StringRef>(settings.*member)));
  module->setAttr(PerfDialect::settingsAttrName,
                  record.getDictionary(module.getContext()));
  module->removeAttr(PerfDialect::totalAttrName);
  module.walk([](ir::KernelOpInterface op) {
    op.setCostAttr({});
    op->removeDiscardableAttr(ir::detailsAttrName);
  });
}

llvm::Error addFlags(Settings &settings, const Settings &flags) {
  for (const auto &[key, member] : textSettings) {
    std::string &own = settings.*member;
    const std::string &flag = flags.*member;
    if (own.empty())
      own = flag;
    else if (!flag.empty() && flag != own)
      return makeError({}, "a pass has '" + key + "=" + own + "', but --" +
                               key + " is '" + flag + "'; give only one");
  }
  llvm::append_range(settings.run, flags.run);
  if (flags.arch.empty() && flags.overrides.empty())
    return llvm::Error::success();
  if (!settings.overrides.empty())
    return makeError({}, "a pass has 'set', but the spec is given by flags; "
                         "use --set");
  settings.overrides = flags.overrides;
  return llvm::Error::success();
}

static void addRecord(Settings &settings, Settings record) {
  // Recorded overrides belong to the recorded spec.
  if (settings.arch.empty()) {
    for (const std::string &each : settings.overrides) {
      llvm::erase(record.overrides, each);
      record.overrides.push_back(each);
    }
    settings.overrides = std::move(record.overrides);
  } else if (isProcessorSpec(settings.arch)) {
    record = isProcessorSpec(record.arch) ? Settings{.layer = record.layer,
                                                     .profile = record.profile,
                                                     .fusion = record.fusion,
                                                     .run = record.run}
                                          : Settings{.layer = record.layer};
  } else if (isProcessorSpec(record.arch)) {
    record = {.layer = record.layer};
  }
  if (settings.run.empty())
    settings.run = std::move(record.run);
  for (const auto &[key, member] : textSettings)
    if ((settings.*member).empty())
      settings.*member = record.*member;
}

/// Sets `dropsFusion` if the fusion in `module` is not for this estimate.
static llvm::Expected<Setup> resolveSetup(ModuleOp module, Settings settings,
                                          Host *host, Inherit inherit,
                                          bool &dropsFusion) {
  if (host) {
    host->usedSpec = true;
    if (llvm::Error error = addFlags(settings, host->settings))
      return error;
  }
  const bool inherits = inherit == Inherit::Always || settings.arch.empty();
  llvm::Expected<Settings> record = recordedSettings(module);
  if (!record && inherits)
    return record.takeError();
  const Settings earlier =
      llvm::expectedToOptional(std::move(record)).value_or(Settings());
  dropsFusion = StringRef(settings.fusion).trim().equals_insensitive("none") ||
                (!earlier.arch.empty() && isProcessorSpec(earlier.arch));
  if (inherits)
    addRecord(settings, earlier);
  // What the module keeps resident was chosen for runs that follow others.
  else if (settings.fusion.empty() && earlier.fusion == "resident" &&
           !isProcessorSpec(settings.arch))
    settings.fusion = earlier.fusion;
  if (settings.arch.empty())
    return makeError({}, "no hardware is named",
                     {{{}, "give the pass a spec, as in 'arch=eyeriss'"}});
  if (host && host->arch)
    return readSettings(std::move(settings), *host->arch);
  return loadSetup(std::move(settings));
}

FailureOr<ModuleGraph> readExpanded(ModuleOp module, const Accelerator &arch) {
  FailureOr<ModuleGraph> read = readGraph(module, &arch);
  if (failed(read) || !graph::hasCompoundOps(read->graph))
    return read;
  llvm::Expected<Graph> expanded =
      graph::expandCompoundOps(std::move(read->graph));
  if (!expanded) {
    emitErrors(expanded.takeError(), module);
    return failure();
  }
  replaceGraph(module, *expanded, &arch);
  return readGraph(module, &arch);
}

FailureOr<Workload> readWorkload(ModuleOp module, Settings options, Host *host,
                                 Inherit inherit) {
  const auto fail = [&](llvm::Error error) {
    emitErrors(std::move(error), module);
    return failure();
  };
  Workload workload{ir::toSourceLoc(module.getLoc()).file};
  bool dropsFusion = false;
  if (llvm::Error error =
          resolveSetup(module, std::move(options), host, inherit, dropsFusion)
              .moveInto(workload.setup))
    return fail(std::move(error));
  if (!workload.setup.processor)
    ir::applyFormats(module, workload.setup.arch);
  FailureOr<ModuleGraph> read = workload.setup.processor
                                    ? readGraph(module, nullptr)
                                    : readExpanded(module, workload.setup.arch);
  if (failed(read))
    return failure();
  workload.graph = std::move(read->graph);
  workload.ops = std::move(read->ops);

  const std::string &layer = workload.setup.settings.layer;
  if (!layer.empty()) {
    llvm::Expected<size_t> index = findLayer(workload.graph, layer);
    if (!index)
      return fail(index.takeError());
    keepOnlyLayer(workload.graph, *index);
    workload.ops = {workload.ops[*index]};
  }
  if (workload.setup.processor)
    return workload;
  if (dropsFusion || !layer.empty())
    fusion::unfuse(workload.graph);
  if (llvm::Error error =
          fusion::resolveFusion(workload.graph, workload.setup.arch))
    return fail(std::move(error));
  return workload;
}

ir::CostAttr toCostAttr(MLIRContext *context, const Cost &cost) {
  return ir::CostAttr::get(context, cost.macs, cost.latency.value,
                           cost.energy().value, cost.utilization, cost.boundBy);
}

} // namespace perf
