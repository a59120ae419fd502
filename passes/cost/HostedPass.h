// What perf-cost and perf-budget share: their options, and their functions.

#ifndef PERF_PASSES_COST_HOSTEDPASS_H
#define PERF_PASSES_COST_HOSTEDPASS_H

#include "passes/cost/SourceCosts.h"
#include "passes/estimate/Workload.h"

#include "mlir/Pass/Pass.h"

#include <mutex>

namespace perf::costing {

/// Guards the program's host and the outputs, when functions run in parallel.
inline std::mutex outputMutex;

/// Emits `error`, if it is one; at `op` unless it has a place of its own.
mlir::LogicalResult emit(llvm::Error error, mlir::Operation *op);

/// What a pass on `root` may read.
Calls callsOf(mlir::Operation *root);

/// The functions of `root` that are workloads: those called `entry`, or else
/// those that no other calls, preferring public ones.
llvm::Expected<llvm::SmallVector<mlir::func::FuncOp>>
workloadsIn(mlir::Operation *root, llvm::StringRef entry);

/// Whether a pass on `function` alone runs on other functions too.
bool hasSiblings(mlir::Operation *function);

/// The one of `functions` that `perf-estimate` would take; null if none.
mlir::func::FuncOp mainOf(llvm::SmallVector<mlir::func::FuncOp> functions);

/// A pass with the options of an estimate, which a program's flags fill in.
template <typename Base> class HostedPass : public Base {
public:
  using Base::Base;

  Host *program = nullptr;

  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    addCostDialects(registry);
  }

protected:
  Settings ownSettings() const {
    return {.arch = this->arch,
            .overrides = {this->overrides.begin(), this->overrides.end()},
            .objective = this->objective,
            .mapspace = this->mapspace,
            .dataflow = this->dataflow,
            .workLimit = this->workLimit,
            .profile = this->profile,
            .fusion = this->fusion,
            .run = {this->runOptions.begin(), this->runOptions.end()}};
  }

  std::string entryName() const {
    return this->entry.empty() && program ? program->entry
                                          : this->entry.getValue();
  }

  /// Sets `host`, the first time. Emits an error if the settings are bad.
  mlir::LogicalResult prepare(Settings settings) {
    if (host)
      return mlir::success();
    mlir::Operation *root = this->getOperation();
    Host made;
    if (program) {
      const std::scoped_lock lock(outputMutex);
      program->usedPipeline = program->usedSearch = program->usedSpec = true;
      if (mlir::failed(emit(addFlags(settings, program->settings), root)))
        return mlir::failure();
      made = *program;
      made.reports.clear();
      made.files.clear();
      // One line of progress cannot show several functions at once.
      if (mlir::isa<mlir::func::FuncOp>(root))
        made.progress = nullptr;
    }
    made.settings = std::move(settings);
    llvm::append_range(made.kinds, this->kinds);
    llvm::append_range(made.dims, this->dims);
    llvm::append_range(made.precision, this->precision);
    llvm::append_range(made.densities, this->densities);
    made.strict |= this->strict;
    made.asWritten |= this->asWritten;
    if (mlir::failed(emit(prepareHost(made), root)))
      return mlir::failure();
    host = std::move(made);
    return mlir::success();
  }

  /// `isAlone` says that no other function is given the same `dim` options.
  mlir::FailureOr<SourceCosts> cost(mlir::func::FuncOp function, bool isAlone) {
    mlir::Operation *parent = function->getParentOp();
    if (parent && parent->hasAttr(ir::PerfDialect::formatAttrName))
      return mlir::emitError(function.getLoc())
             << "this is lowered to the perf dialect; run perf-estimate on it, "
                "or cost the model that it came from";
    return costFunction(function, *host, callsOf(this->getOperation()),
                        !isAlone);
  }

  std::optional<Host> host;
};

template <typename PassType> void registerHosted(Host *host) {
  mlir::registerPass([host] {
    auto pass = std::make_unique<PassType>();
    pass->program = host;
    return pass;
  });
}

void registerBudgetPass(Host *host);

} // namespace perf::costing

#endif // PERF_PASSES_COST_HOSTEDPASS_H
