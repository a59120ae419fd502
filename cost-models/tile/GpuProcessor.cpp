#include "cost-models/tile/GpuProcessor.h"

#include "arch-specs/GpuReader.h"
#include "cost-models/Queries.h"
#include "cost-models/tile/Fuse.h"
#include "cost-models/tile/GpuDevice.h"
#include "cost-models/tile/Profile.h"
#include "support/QuantityText.h"
#include "support/Suggest.h"
#include "support/Yaml.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace perf::tile {

static bool hasDensities(const GraphOp &op) {
  const auto *nest = kernelOf<LoopNest>(op);
  return nest && llvm::any_of(nest->inputs, [](const TensorAccess &access) {
           return !access.density.isDense();
         });
}

namespace {
class GpuProcessor final : public Processor {
public:
  GpuProcessor(Gpu gpu, const Profile &profile, std::optional<FusionKind> asked,
               RunOptions run, bool isChanged)
      : gpu(std::move(gpu)), profileName(profile.name),
        stack(stackFor(profile, this->gpu)),
        fusionKind(asked.value_or(stack.constants.fusion)),
        run(std::move(run)) {
    // With no fusion, each op is still the stack's own kind of kernel.
    if (fusionKind != FusionKind::None)
      stack.constants.fusion = fusionKind;
    if (isChanged)
      stack.evidence = {};
  }

  llvm::StringRef kind() const override { return "GPU"; }
  std::string name() const override { return gpu.name; }
  std::string profile() const override { return profileName; }
  std::string fusion() const override {
    return fusionKindNames[unsigned(fusionKind)].str();
  }
  std::string headline() const override {
    return llvm::formatv("{0} SM{1} at {2}", gpu.sms, gpu.sms == 1 ? "" : "s",
                         formatQuantity(run.clock.value_or(gpu.clock)));
  }
  std::string describe() const override { return describeGpu(gpu); }
  llvm::ArrayRef<llvm::StringRef> detailKeys() const override {
    return tile::detailKeys;
  }
  std::vector<std::string> assumptions(const Graph &graph) const override {
    std::vector<std::string> list = {describeFusion(fusionKind).str()};
    llvm::append_range(list, describeRun(run, stack.constants, graph));
    if (llvm::any_of(graph.ops, hasDensities))
      list.emplace_back(
          "Densities are ignored: a GPU's kernels are costed as dense.");
    llvm::append_range(list, stack.assumptions);
    llvm::append_range(list, gpu.assumptions);
    return list;
  }
  double opsPerSecond(ElementType type) const override {
    const MatrixRate *rate = gpu.matrixRate(type);
    if (!rate && type.bits < 16)
      rate = gpu.matrixRate({ElementType::Float, 16});
    return rate ? rate->opsPerSecond : gpu.vectorOpsPerSecond;
  }
  double bytesPerSecond() const override { return gpu.bytesPerSecond; }
  Watts idlePower() const override { return gpu.idlePower; }
  void fuse(Graph &graph) const override { fuseKernels(graph, fusionKind); }
  std::unique_ptr<Device> device(const Graph &graph) const override {
    return std::make_unique<GpuDevice>(gpu, stack, graph, run);
  }

private:
  Gpu gpu;
  std::string profileName;
  Stack stack;
  FusionKind fusionKind;
  RunOptions run;
};
} // namespace

llvm::Expected<std::unique_ptr<Processor>>
loadGpuProcessor(const ProcessorRequest &request) {
  llvm::Expected<Gpu> gpu = loadGpu(request.arch, request.overrides);
  if (!gpu)
    return gpu.takeError();
  llvm::Expected<Profile> profile = loadProfile(
      request.profile.empty() ? defaultProfile(*gpu) : request.profile);
  if (!profile)
    return profile.takeError();
  std::optional<FusionKind> fusion;
  if (!request.fusion.empty()) {
    auto names = llvm::to_vector(llvm::ArrayRef(fusionKindNames));
    names.emplace_back("auto");
    const auto *found = llvm::find_if(names, [&](llvm::StringRef name) {
      return sameKey(name, request.fusion);
    });
    if (found == names.end())
      return makeError({"--fusion"}, "a GPU has no fusion '" + request.fusion +
                                         "'; " +
                                         suggest(request.fusion, names));
    if (*found != "auto")
      fusion = FusionKind(found - names.begin());
  }
  llvm::Expected<RunOptions> run = readRunOptions(request.run, *gpu);
  if (!run)
    return run.takeError();
  return std::make_unique<GpuProcessor>(std::move(*gpu), *profile, fusion,
                                        std::move(*run),
                                        !request.overrides.empty());
}

} // namespace perf::tile
