// The passes only move data between the IR and the plain core.

#include "passes/Passes.h"
#include "dialects/Convert.h"
#include "dialects/Details.h"
#include "dialects/Fusion.h"
#include "mapper/GivenMapping.h"
#include "mapper/fusion/Pass.h"
#include "passes/Cost.h"
#include "passes/Estimate.h"
#include "passes/Schedule.h"
#include "passes/estimate/Workload.h"
#include "passes/reports/Estimate.h"

#include <cmath>

using namespace mlir;

namespace perf {

#define GEN_PASS_DEF_MAPPASS
#define GEN_PASS_DEF_ANNOTATEPASS
#define GEN_PASS_DEF_COMPOSEPASS
#include "passes/Estimate.h.inc"

static_assert(SearchStatus(ir::Status::Optimal) == SearchStatus::Optimal &&
              SearchStatus(ir::Status::Bounded) == SearchStatus::Bounded &&
              SearchStatus(ir::Status::Given) == SearchStatus::Given);

namespace {

/// Carries the workload from one pass of a pipeline to the next.
using Relay = std::shared_ptr<std::optional<Workload>>;

/// Reads the workload, and emits the errors that `run` returns.
template <typename Base, Inherit inherit> class EstimatePass : public Base {
public:
  using Base::Base;

  Host *host = nullptr;
  /// Null outside a pipeline, where the IR may change between passes.
  Relay relay;

protected:
  virtual Settings ownSettings() const {
    return {.arch = this->arch,
            .overrides = {this->overrides.begin(), this->overrides.end()},
            .profile = this->profile,
            .run = {this->runOptions.begin(), this->runOptions.end()}};
  }
  virtual llvm::Error run(Workload &workload) = 0;
  virtual bool isLast() const { return false; }

private:
  void runOnOperation() final {
    const ModuleOp module = this->getOperation();
    // Nested modules may be worked on by several threads at once.
    if (module->getParentOp())
      relay = nullptr;
    FailureOr<Workload> workload =
        relay && *relay ? *std::exchange(*relay, std::nullopt)
                        : readWorkload(module, ownSettings(), host, inherit);
    if (failed(workload))
      return this->signalPassFailure();
    if (llvm::Error error = run(*workload)) {
      emitErrors(std::move(error), module);
      return this->signalPassFailure();
    }
    if (!relay || isLast())
      return;
    *relay = std::move(*workload);
    // The next pass does not read the IR, so only the last need be verified.
    this->markAllAnalysesPreserved();
  }
};

class MapPass
    : public EstimatePass<impl::MapPassBase<MapPass>, Inherit::WithoutSpec> {
public:
  using EstimatePass::EstimatePass;

private:
  Settings ownSettings() const override {
    return {arch,       {overrides.begin(), overrides.end()},
            objective,  mapspace,
            dataflow,   layer,
            maxLatency, maxEnergy,
            workLimit,  profile,
            fusion,     {runOptions.begin(), runOptions.end()}};
  }
  llvm::Error run(Workload &workload) override;
};

class AnnotatePass : public EstimatePass<impl::AnnotatePassBase<AnnotatePass>,
                                         Inherit::Always> {
public:
  using EstimatePass::EstimatePass;

private:
  llvm::Error run(Workload &workload) override;
};

class ComposePass
    : public EstimatePass<impl::ComposePassBase<ComposePass>, Inherit::Always> {
public:
  using EstimatePass::EstimatePass;

private:
  llvm::Error run(Workload &workload) override;
  bool isLast() const override { return true; }
  llvm::Error deliver(Report report);
};

} // namespace

/// Marks the plans that `graph` has as given, and checks them.
static llvm::Error acceptGivenPlans(Graph &graph, const Device &device) {
  if (llvm::none_of(graph.ops,
                    [](const GraphOp &op) { return op.plan.has_value(); }))
    return llvm::Error::success();
  const std::vector<unsigned> classes = classifyOps(graph);
  llvm::Error errors = llvm::Error::success();
  llvm::DenseSet<unsigned> valid;
  for (const auto [op, number] : llvm::zip_equal(graph.ops, classes)) {
    if (!op.plan)
      continue;
    op.plan->status = SearchStatus::Given;
    op.plan->gap = 0;
    if (valid.contains(number))
      continue;
    if (llvm::Error error = device.price(op).takeError())
      errors = llvm::joinErrors(std::move(errors), std::move(error));
    else
      valid.insert(number);
  }
  return errors;
}

/// A mapping that is written out is the user's decision, and so is still
/// costed.
static void warnOfBrokenRules(const Workload &workload) {
  for (const auto [op, node] : llvm::zip(workload.ops, workload.graph.ops)) {
    if (!node.plan)
      continue;
    const auto [problem, arch] = llvm::cantFail(
        fusion::bindPass(node, node.plan->weightOperand, workload.setup.arch));
    if (const Constraint *rule =
            findBrokenRule(problem, arch, node.plan->mapping))
      emitWarning(op->getLoc())
          << "the mapping of " << node.name << " breaks the constraint at "
          << rule->loc.str() << "; delete it to have one searched";
  }
}

llvm::Error MapPass::run(Workload &workload) {
  auto &[file, setup, graph, ops, costs] = workload;
  setup.settings.fusionSearch.clear();
  if (host) {
    host->usedSearch = true;
    setup.search.shouldStop = host->shouldStop;
  }
  if (setup.processor) {
    if (llvm::any_of(ops, [](Operation *op) {
          auto nest = dyn_cast<ir::NestOp>(op);
          return nest && nest.getMappingAttr();
        }))
      emitWarning(UnknownLoc::get(&getContext()))
          << "the mappings in the input have no effect on a "
          << setup.processor->kind();
    startEstimate(getOperation(), setup.settings);
    setup.processor->fuse(graph);
    for (const auto [op, node] : llvm::zip_equal(ops, graph.ops))
      ir::writeFusion(op, node.fusion);
    return llvm::Error::success();
  }
  const AcceleratorDevice device(setup.arch, setup.search);
  if (llvm::Error error = acceptGivenPlans(graph, device))
    return error;
  warnOfBrokenRules(workload);
  const bool isGiven = llvm::any_of(
      graph.ops, [](const GraphOp &op) { return op.plan.has_value(); });
  if (llvm::Error error =
          planGraph(graph, device, host ? host->progress : ProgressFn())) {
    if (host && llvm::any_of(graph.ops, [](const GraphOp &op) {
          return op.plan.has_value();
        }))
      return llvm::joinErrors(
          std::move(error),
          makePartialReport(file, setup, graph).moveInto(host->partial));
    return error;
  }
  if (llvm::Error error = chooseFusion(graph, setup, isGiven))
    return error;

  startEstimate(getOperation(), setup.settings);
  llvm::DenseMap<unsigned, ir::MappingAttr> mappings;
  const std::vector<unsigned> classes = classifyOps(graph);
  for (const auto [op, node, number] :
       llvm::zip_equal(ops, graph.ops, classes)) {
    ir::writeFusion(op, node.fusion);
    if (!node.plan)
      continue;
    auto nest = cast<ir::NestOp>(op);
    ir::MappingAttr &mapping = mappings[number];
    if (!mapping)
      mapping = ir::toMappingAttr(nest, node.plan->mapping,
                                  node.plan->weightOperand, setup.arch);
    nest.setMappingAttr(mapping);
    nest.setSearchAttr(ir::SearchAttr::get(
        &getContext(), ir::Status(node.plan->status), node.plan->gap));
  }
  return llvm::Error::success();
}

/// Prices `workload`, and gives an attribute for each of its distinct costs.
static llvm::Expected<SmallVector<ir::CostAttr>> price(Workload &workload,
                                                       MLIRContext *context) {
  if (llvm::Error error =
          priceGraph(workload.graph, *workload.setup.device(workload.graph))
              .moveInto(workload.costs))
    return error;
  return llvm::map_to_vector(workload.costs->distinct, [&](const Cost &cost) {
    return toCostAttr(context, cost);
  });
}

static DictionaryAttr toDetailsAttr(Builder builder, const Cost &cost) {
  NamedAttrList list;
  for (const auto &[key, value] : cost.details) {
    if (const auto *count = std::get_if<int64_t>(&value))
      list.set(key, builder.getI64IntegerAttr(*count));
    else if (const auto *real = std::get_if<double>(&value))
      list.set(key, builder.getF64FloatAttr(std::ceil(*real * 1e3) / 1e3));
    else
      list.set(key, builder.getStringAttr(std::get<std::string>(value)));
  }
  return list.getDictionary(builder.getContext());
}

llvm::Error AnnotatePass::run(Workload &workload) {
  auto attributes = price(workload, &getContext());
  if (!attributes)
    return attributes.takeError();
  startEstimate(getOperation(), workload.setup.settings);
  for (const auto [op, number] :
       llvm::zip_equal(workload.ops, workload.costs->classes))
    if (auto kernel = dyn_cast<ir::KernelOpInterface>(op))
      kernel.setCostAttr((*attributes)[number]);
  if (workload.setup.processor)
    for (const auto [index, op] : llvm::enumerate(workload.ops))
      if (const Cost &cost = (*workload.costs)[index]; !cost.details.empty())
        op->setDiscardableAttr(ir::detailsAttrName,
                               toDetailsAttr(Builder(op), cost));
  return llvm::Error::success();
}

/// The IR holds each op's totals, and a report needs its whole bill. So ops are
/// priced again, and must agree with the IR.
static llvm::Error recoverCosts(Workload &workload, MLIRContext *context) {
  auto attributes = price(workload, context);
  if (!attributes)
    return attributes.takeError();
  for (const auto [op, node, number] : llvm::zip_equal(
           workload.ops, workload.graph.ops, workload.costs->classes)) {
    auto kernel = dyn_cast<ir::KernelOpInterface>(op);
    if (kernel && kernel.getCostAttr() != (*attributes)[number])
      return makeError(node.loc, node.name +
                                     (kernel.getCostAttr()
                                          ? " has a cost that is out of date"
                                          : " has no cost") +
                                     "; run perf-annotate first");
  }
  return llvm::Error::success();
}

static DictionaryAttr toTotalAttr(Builder builder, const Totals &totals) {
  return builder.getDictionaryAttr(
      {{"macs", builder.getI64IntegerAttr(totals.macs)},
       {"latency_s", builder.getF64FloatAttr(totals.latency.value)},
       {"energy_j", builder.getF64FloatAttr(totals.energy.value)},
       {"power_w", builder.getF64FloatAttr(totals.power.value)},
       {"peak_memory_bytes", builder.getF64FloatAttr(totals.peakMemory.value)},
       {"fits", builder.getBoolAttr(totals.fits())}});
}

llvm::Error ComposePass::deliver(Report report) {
  std::vector<OutputFile> files;
  for (const std::string &path : reports) {
    llvm::Expected<Renderer> render = rendererFor(path);
    if (!render)
      return render.takeError();
    files.push_back({path, (*render)(report)});
  }
  if (!trace.empty())
    files.push_back({trace, renderTrace(report)});
  if (summary)
    llvm::errs() << renderSummary(report);
  if (!host)
    return writeOutputs(files);
  llvm::move(files, std::back_inserter(host->files));
  host->reports.push_back(std::move(report));
  return llvm::Error::success();
}

llvm::Error ComposePass::run(Workload &workload) {
  auto &[file, setup, graph, ops, costs] = workload;
  if (!costs)
    if (llvm::Error error = recoverCosts(workload, &getContext()))
      return error;
  llvm::Expected<Report> report =
      makeReport(file, std::move(setup), std::move(graph), std::move(*costs),
                 ir::assumptionsOf(getOperation()));
  if (!report)
    return report.takeError();
  if (host)
    report->setup.search.shouldStop = host->shouldStop;
  if (llvm::Error error = studySparsity(*report))
    return error;
  getOperation()->setAttr(ir::PerfDialect::totalAttrName,
                          toTotalAttr(Builder(&getContext()), report->totals));
  if (host && host->discardsIr)
    getOperation().getBody()->clear();
  return deliver(std::move(*report));
}

template <typename PassType, typename... Options>
static std::unique_ptr<Pass> createHosted(Host *host, const Relay &relay,
                                          Options... options) {
  auto pass = std::make_unique<PassType>(std::move(options)...);
  pass->host = host;
  pass->relay = relay;
  return pass;
}

static void addLowering(OpPassManager &pm, Host *host, LowerPassOptions lower) {
  if (host) {
    host->usedPipeline = true;
    llvm::append_range(lower.kinds, host->kinds);
    llvm::append_range(lower.densities, host->densities);
    llvm::append_range(lower.dims, host->dims);
    llvm::append_range(lower.precision, host->precision);
    lower.strict |= host->strict;
    lower.asWritten |= host->asWritten;
    if (lower.entry.empty())
      lower.entry = host->entry;
  }
  pm.addPass(createLowerPass(std::move(lower)));
}

static void addCosting(OpPassManager &pm, Host *host, MapPassOptions map,
                       ComposePassOptions compose) {
  const auto relay = std::make_shared<std::optional<Workload>>();
  pm.addPass(createHosted<MapPass>(host, relay, std::move(map)));
  pm.addPass(createHosted<AnnotatePass>(host, relay));
  pm.addPass(createHosted<ComposePass>(host, relay, std::move(compose)));
}

void buildLowering(OpPassManager &pm, Host &host) {
  addLowering(pm, &host, {});
}

void buildCosting(OpPassManager &pm, Host &host) {
  addCosting(pm, &host, {}, {});
}

void buildEstimatePipeline(OpPassManager &pm, Host &host) {
  buildLowering(pm, host);
  buildCosting(pm, host);
}

namespace {

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  using Text = Option<std::string>;
  using List = ListOption<std::string>;
  using Help = llvm::cl::desc;

  List kinds{*this, "kind", Help("As for perf-lower")};
  Text entry{*this, "entry", Help("As for perf-lower")};
  List densities{*this, "density", Help("As for perf-lower")};
  List dims{*this, "dim", Help("As for perf-lower")};
  List precision{*this, "precision", Help("As for perf-lower")};
  Option<bool> strict{*this, "strict", Help("As for perf-lower")};
  Option<bool> asWritten{*this, "as-written", Help("As for perf-lower")};
  Text arch{*this, "arch", Help("As for perf-map")};
  List overrides{*this, "set", Help("As for perf-map")};
  Text profile{*this, "profile", Help("As for perf-map")};
  Text objective{*this, "objective", Help("As for perf-map")};
  Text mapspace{*this, "mapspace", Help("As for perf-map")};
  Text dataflow{*this, "dataflow", Help("As for perf-map")};
  Text layer{*this, "layer", Help("As for perf-map")};
  Text maxLatency{*this, "max-latency", Help("As for perf-map")};
  Text maxEnergy{*this, "max-energy", Help("As for perf-map")};
  Text workLimit{*this, "work-limit", Help("As for perf-map")};
  Text fusion{*this, "fusion", Help("As for perf-map")};
  List runOptions{*this, "run", Help("As for perf-map")};
  Text trace{*this, "trace", Help("As for perf-compose")};
  List reports{*this, "report", Help("As for perf-compose")};
  Option<bool> summary{*this, "summary", Help("As for perf-compose")};
};

} // namespace

void registerEstimatePasses(Host *host) {
  registerCostPasses(host);
  registerSchedulePasses(host);
  registerPass([host] { return createHosted<MapPass>(host, nullptr); });
  registerPass([host] { return createHosted<AnnotatePass>(host, nullptr); });
  registerPass([host] { return createHosted<ComposePass>(host, nullptr); });
  const PassPipelineRegistration<PipelineOptions> pipeline(
      "perf-estimate", "Lower, map, annotate and compose",
      [host](OpPassManager &pm, const PipelineOptions &given) {
        addLowering(
            pm, host,
            {llvm::to_vector(given.kinds), given.entry,
             llvm::to_vector(given.dims), llvm::to_vector(given.precision),
             llvm::to_vector(given.densities), given.strict, given.asWritten});
        addCosting(pm, host,
                   {given.arch, llvm::to_vector(given.overrides), given.profile,
                    llvm::to_vector(given.runOptions), given.objective,
                    given.mapspace, given.dataflow, given.layer,
                    given.maxLatency, given.maxEnergy, given.workLimit,
                    given.fusion},
                   {.reports = llvm::to_vector(given.reports),
                    .summary = given.summary,
                    .trace = given.trace});
      });
}

} // namespace perf
