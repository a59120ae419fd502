// A user's program on every public header, run in samples/. Add to it, but
// change nothing that is here. Structs are filled by position, so that members
// can be added only at their ends.

#include "perf/Analysis.h"
#include "perf/Cost.h"
#include "perf/Device.h"
#include "perf/OpInterface.h"
#include "perf/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

static void require(bool holds, const char *what) {
  if (!holds)
    llvm::reportFatalUsageError(what);
}

static bool near(double a, double b) { return std::abs(a - b) <= 1e-9 * b; }

namespace {
/// A nanosecond for each MAC, and a picojoule for each byte that is read.
class Device : public perf::DeviceModel {
  llvm::Expected<perf::OpCost> price(const perf::Work &work) const override {
    double bytes = 0;
    for (const perf::Work::Tensor &input : work.inputs)
      bytes += input.bytes();
    return perf::OpCost{double(work.macs) * 1e-9, bytes * 1e-12, 0, 1, "own"};
  }
  std::optional<double> memoryBytes() const override { return 1e6; }
};

/// An op with the interface as a trait: a dot product of 8 points.
class DotOp : public Op<DotOp, OpTrait::OneResult, OpTrait::NOperands<2>::Impl,
                        perf::WorkOpInterface::Trait> {
public:
  using Op::Op;
  static StringRef getOperationName() { return "own.dot"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  std::optional<perf::NestDescription> describeNest() {
    const auto all = AffineMap::getMultiDimIdentityMap(1, getContext());
    const auto none = AffineMap::get(1, 0, getContext());
    return perf::NestDescription{{8}, {{0, all}, {1, all}}, {none}, true, 0, 0,
                                 0};
  }
};

/// An op with an external model: it expands to its operand.
class SameOp : public Op<SameOp, OpTrait::OneResult, OpTrait::OneOperand> {
public:
  using Op::Op;
  static StringRef getOperationName() { return "own.same"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct SameWork : perf::WorkOpInterface::ExternalModel<SameWork, SameOp> {
  FailureOr<SmallVector<Value>> expand(Operation *op, OpBuilder &) const {
    return SmallVector<Value>{op->getOperand(0)};
  }
};

struct OwnDialect : Dialect {
  static StringRef getDialectNamespace() { return "own"; }
  explicit OwnDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<OwnDialect>()) {
    addOperations<DotOp, SameOp>();
    SameOp::attachInterface<SameWork>(*context);
  }
};
} // namespace

/// The members that nothing below reads.
static void fillWork() {
  const perf::Work::Tensor tensor{16, 4, false, {{perf::Work::Term{0, 2}}}};
  const perf::Work work{"nest", {tensor}, {tensor},      1, 2, 3,
                        4,      {8},      {{0, 4, true}}};
  const perf::Work::Term &term = work.outputs[0].subscripts[0][0];
  const perf::Work::TileLoop &tile = work.tileLoops[0];
  require(work.kind == "nest" && work.simpleOps == 2 && work.divides == 3 &&
              work.transcendentals == 4 && work.loops[0] == 8 &&
              tensor.elements == 16 && tensor.bits == 4 && !tensor.isFloat &&
              term.loop == 0 && term.factor == 2 && tile.loop == 0 &&
              tile.step == 4 && tile.parallel,
          "the members of Work");
}

static void askTheAnalysis(ModuleOp module, const perf::Target &target) {
  const llvm::ExitOnError must;
  Operation *matmul = nullptr;
  module.walk([&](linalg::MatmulOp op) { matmul = op; });
  const perf::CostAnalysis analysis(module);

  const perf::Estimator chip = must(analysis.on(target));
  const perf::OpCost cost = must(chip.cost(matmul));
  require(cost.macs == 128 && near(cost.seconds, 32e-9) &&
              near(cost.joules, 10688e-12) && near(cost.utilization, 1) &&
              cost.boundBy == "compute",
          "the worked example of docs/composition.md");

  const perf::Estimator own = must(analysis.on({"own"}));
  const perf::TileLevel level{{2, 2, 0}, {1, 0, 2}, false};
  require(near(must(own.cost(matmul, level)).joules, 64e-12), "a tiled cost");
  const perf::TileConstraints allowed{{{2}, {2}, {4}}, {0, 1, 2}, true, 1024};
  const std::vector<perf::RankedTiling> best =
      must(own.bestTilings(matmul, 1, allowed));
  require(best.size() == 1 && best[0].tiling.sizes[2] == 4 &&
              best[0].tiling.interchange[2] == 2 && !best[0].tiling.parallel &&
              near(best[0].cost.seconds, 128e-9),
          "the best tiling");
}

static bool isWithin(ModuleOp module, const perf::Target &target,
                     const perf::Budget &budget) {
  const ScopedDiagnosticHandler quiet(module.getContext(), [](Diagnostic &) {});
  PassManager passes(module.getContext());
  passes.addPass(perf::createPerfCostPass(target));
  passes.addPass(perf::createPerfBudgetPass(budget));
  passes.addPass(perf::createPerfStripPass());
  return succeeded(passes.run(module));
}

int main() {
  const llvm::ExitOnError must;
  must(perf::registerDevice("own", std::make_shared<Device>()));
  perf::registerPasses();
  require(PassInfo::lookup("perf-cost") != nullptr, "perf-cost by name");
  DialectRegistry registry;
  registry.insert<OwnDialect>();
  perf::registerDialects(registry);
  MLIRContext context(registry);
  context.loadAllAvailableDialects();
  fillWork();

  const auto model = parseSourceFile<ModuleOp>("model.mlir", &context);
  const perf::Target target{"accelerator.yaml", {"clock=1GHz"}, {}, "", "edp"};
  require(model && target != perf::Target{"own"}, "the model");
  askTheAnalysis(*model, target);
  require(isWithin(*model, target, {"45 ns", "1 uJ", "1 KiB"}) &&
              !isWithin(*model, target, {"43 ns"}),
          "the budget");

  const auto own = parseSourceString<ModuleOp>(R"(
    func.func @main(%x: tensor<8xi8>, %w: tensor<8xi8>) -> tensor<i8> {
      %y = "own.same"(%x) : (tensor<8xi8>) -> tensor<8xi8>
      %z = "own.dot"(%y, %w) : (tensor<8xi8>, tensor<8xi8>) -> tensor<i8>
      return %z : tensor<i8>
    })",
                                               &context);
  require(own && isWithin(*own, {"own"}, {"9 ns"}) &&
              !isWithin(*own, {"own"}, {"7 ns"}),
          "ops of one's own");
}
