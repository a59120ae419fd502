// Small questions about the ops and tensors of a graph.

#ifndef PERF_COST_MODELS_QUERIES_H
#define PERF_COST_MODELS_QUERIES_H

#include "cost-models/Graph.h"
#include "support/Units.h"

#include "llvm/ADT/STLExtras.h"

namespace perf {

/// Null if `op` has no kernel of that kind.
template <typename Kind, typename Op> auto *kernelOf(Op &op) {
  return op.kernel ? std::get_if<Kind>(&*op.kernel) : nullptr;
}

inline bool isContraction(const GraphOp &op) {
  const auto *nest = kernelOf<LoopNest>(op);
  return nest && nest->isContraction();
}

/// In the tensor's own type, which a device may not store it in.
inline Bytes sizeOf(const GraphTensor &tensor) {
  return Bytes(double(tensor.elements) * tensor.type.bits / 8);
}

/// Whether a subscript of `access` has the loop `dim`.
inline bool uses(const TensorAccess &access, unsigned dim) {
  return llvm::any_of(access.index, [&](const IndexExpr &rank) {
    return llvm::any_of(rank, [&](IndexTerm term) { return term.dim == dim; });
  });
}

/// Whether a subscript of `access` sums several loops, as a window's does.
inline bool slides(const TensorAccess &access) {
  return llvm::any_of(access.index,
                      [](const IndexExpr &rank) { return rank.size() > 1; });
}

} // namespace perf

#endif // PERF_COST_MODELS_QUERIES_H
