// What fusion needs to know of a graph's ops and tensors.

#ifndef PERF_MAPPER_FUSION_FLOW_H
#define PERF_MAPPER_FUSION_FLOW_H

#include "mapper/fusion/Cut.h"
#include "mapper/fusion/Memories.h"

#include <deque>

namespace perf::fusion {

/// It refers to `graph` and `arch`, and depends on no plan or fusion.
class Flow {
public:
  Flow(const Graph &graph, const Accelerator &arch);
  Flow(const Flow &) = delete;

  static constexpr size_t none = ~size_t(0);

  struct Use {
    /// The op that writes it, and the last that reads it.
    size_t writer = none, lastReader = none;
    /// No one needs it in the outermost memory.
    bool canStay = false;
    /// It is a parameter that contractions read as their weights, that no
    /// op updates, and that has no sparse format.
    bool canReside = false;
    /// The elements read in a run, for each that it has.
    double reads = 0;
    unsigned bits = 0;
  };

  /// The loops of `op`; null if it has none, or nothing to do.
  const LoopNest *nest(size_t op) const { return nests[op]; }
  bool isContraction(size_t op) const {
    return nests[op] && nests[op]->isContraction();
  }
  const Use &use(unsigned tensor) const { return uses[tensor]; }
  /// The bits that an element of `tensor` takes in memory `stage`.
  double widthIn(unsigned stage, unsigned tensor) const {
    return arch.memory(stage)->wordBits.value_or(uses[tensor].bits);
  }
  /// The same for a sum of the contraction `op`.
  double sumWidthIn(unsigned stage, size_t op) const {
    return arch.memory(stage)->wordBits.value_or(sumBits[op]);
  }
  /// Whether two ops run equally often, in one phase.
  bool runTogether(size_t a, size_t b) const;

  /// Why `op` cannot join the kernel of the ops from `leader` to just before
  /// it; empty if it can.
  llvm::StringRef whyNotJoin(size_t leader, size_t op) const;
  /// Whether the sums of the contraction `op` are complete by the time that
  /// they reach the vector unit under `mapping`.
  bool finishesSums(size_t op, const Mapping &mapping) const;

  const Graph &graph;
  const Accelerator &arch;

private:
  void addReads(size_t op);

  std::vector<const LoopNest *> nests;
  std::deque<LoopNest> rowNests;
  std::vector<unsigned> sumBits;
  std::vector<Use> uses;
};

/// The parameters that gain from staying on chip, most often read first, as
/// far as they fit. They are in the graph's order.
std::vector<unsigned> chooseResidents(const Flow &flow, bool isWarm);

} // namespace perf::fusion

#endif // PERF_MAPPER_FUSION_FLOW_H
