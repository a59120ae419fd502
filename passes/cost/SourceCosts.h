// What a program's own ops cost, found without touching them.

#ifndef PERF_PASSES_COST_SOURCECOSTS_H
#define PERF_PASSES_COST_SOURCECOSTS_H

#include "passes/estimate/Host.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"

namespace perf {

/// What one op of the source takes over all of its runs, with the ops in it.
struct SourceCost {
  int64_t macs = 0;
  Seconds latency;
  Joules energy;
  /// The most that the outermost memory holds while it runs.
  Bytes memory;
  /// Its longest kernel's time, and what `Cost` and `GraphOp` say of that one.
  Seconds longest;
  std::string boundBy;
  double utilization = 0;
  int64_t runs = 0;
  std::optional<SearchStatus> search;
  /// Some of its work is paid for by another op.
  bool isFolded = false;
  /// Why some of its work is left out; empty if none is.
  std::string unmodelled;

  void add(const SourceCost &other);
};

using SourceCostMap = llvm::MapVector<mlir::Operation *, SourceCost>;

struct SourceCosts {
  Report report;
  /// In the order of the source. An op that is absent is free, or is a part of
  /// the op around it.
  SourceCostMap ops;
};

/// Whether other functions may be read. A pass that is nested on functions must
/// leave them alone, as other threads may be changing them.
enum class Calls : uint8_t { Follow, Leave };

/// Checks the settings of `host` and loads its spec, once for any number of
/// estimates. Fusion is "none" unless it is set.
llvm::Error prepareHost(Host &host);

/// What must be loaded before an estimate.
void addCostDialects(mlir::DialectRegistry &registry);

/// `function` and the symbols that it uses at any remove, in their order in its
/// module. With `Calls::Leave`, the bodies of other functions are not read.
llvm::SmallVector<mlir::Operation *> reachedFrom(mlir::func::FuncOp function,
                                                 Calls calls);

/// Estimates a copy of `function` under the settings of `host`. Emits an error
/// if it fails. Several threads may call it at once. With `spareDims`, `host`
/// may bind dimensions that the function lacks.
mlir::FailureOr<SourceCosts> costFunction(mlir::func::FuncOp function,
                                          const Host &host, Calls calls,
                                          bool spareDims = false);

} // namespace perf

#endif // PERF_PASSES_COST_SOURCECOSTS_H
