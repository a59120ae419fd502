// The steps of `shardGraph`, and what they share.

#ifndef PERF_COST_MODELS_PARALLEL_SHARD_STEPS_H
#define PERF_COST_MODELS_PARALLEL_SHARD_STEPS_H

#include "cost-models/Queries.h"
#include "cost-models/parallel/Shard.h"

#include "llvm/ADT/STLExtras.h"

namespace perf::parallel::shard {

/// Which factor of a contraction is a parameter, if just one is.
std::optional<unsigned> weightOf(const LoopNest &nest);

/// A rank holds `part` of every `whole`.
struct Share {
  int64_t part = 1, whole = 1;

  /// Rounded up.
  int64_t of(int64_t size) const;
  bool divides(int64_t size) const;
};

/// The outermost loop over the rows of the result that `accept` takes. The last
/// rank of a matrix, and the loops over a weight, are not rows.
std::optional<unsigned> findRows(const LoopNest &nest,
                                 llvm::function_ref<bool(int64_t)> accept);

/// "NAME=DEGREE does not divide WHAT", and the degrees that `works` takes.
llvm::Error refuse(const GraphOp &op, llvm::StringRef name, int64_t degree,
                   const llvm::Twine &what,
                   llvm::function_ref<bool(int64_t)> works);

/// Takes the ops out of a graph, to put them back with collectives among them.
class Splicer {
public:
  explicit Splicer(ShardedGraph &sharded);

  /// A new activation, like `tensor` but for its size.
  unsigned addLike(unsigned tensor, int64_t elements);
  /// Adds a collective that runs as often as `beside`, and is named after it.
  /// Its buffer is `elements` of the type of `from`.
  void exchange(const GraphOp &beside, llvm::StringRef suffix, Collective how,
                int64_t elements, unsigned from, unsigned to);
  /// Adds `op`, which now writes a new tensor of `written` elements, and a
  /// collective from that to what it wrote before.
  void addThenExchange(GraphOp op, int64_t written, llvm::StringRef suffix,
                       const Collective &how, int64_t elements);
  void add(GraphOp op) { sharded.graph.ops.push_back(std::move(op)); }

  /// As they were.
  std::vector<GraphOp> ops;

private:
  ShardedGraph &sharded;
};

/// What an op does under tensor parallelism.
enum class Role : uint8_t {
  /// Every rank does all of it.
  Whole,
  /// Splits the columns of its weight, and so of its result.
  Opens,
  /// Works on a split input, and gives a split result.
  Carries,
  /// Sums along the split, so each rank has a partial sum.
  Closes,
  /// Reads a table whose rows are split, which also gives partial sums.
  LooksUp,
  /// Adds partial sums up before they are reduced.
  Sums,
  /// Copies rows for experts that open a split.
  Feeds,
};

struct Cut {
  Role role = Role::Whole;
  /// The loop of a nest that is split.
  unsigned dim = 0;
  /// A norm's rows are each split, so the ranks exchange their statistics.
  bool acrossRow = false;
  /// Its result is gathered at once.
  bool gathers = false;
  /// No split op reads its result, so the split need not be even.
  bool pads = false;
};

/// How many of the queries, keys and values of one attention a tensor holds.
struct HeadUse {
  const Attention *attention = nullptr;
  bool queries = false, keys = false, values = false;
};

/// It does not depend on the number of ranks.
struct TensorPlan {
  /// For each op.
  std::vector<Cut> cuts;
  /// For each tensor: the elements of the ranks outside its split, such as its
  /// tokens, or 0 if it is whole.
  std::vector<int64_t> outer;
  /// For each tensor: it is a partial sum that its reader takes as it is.
  std::vector<bool> unreduced;
  /// For each tensor. They point into the graph.
  std::vector<HeadUse> heads;
};

TensorPlan planTensorSplit(const Graph &graph);
/// Whether the graph fills or reads a cache, and so is never trained.
bool generates(const Graph &graph);
/// For each op: it is a grouped matmul, or lies between two.
std::vector<bool> findExpertOps(const Graph &graph);
/// The ranks that split each expert; 0 if `layout.ep` does not fit the others.
int64_t expertTensorDegree(const Layout &layout);

/// Tensor and sequence parallelism.
llvm::Error splitTensors(ShardedGraph &sharded, const Layout &layout);
/// Leaves each rank its share of the positions, as if no others existed.
llvm::Error splitContext(ShardedGraph &sharded, const Layout &layout);
/// After that, gives each attention the keys and values of all ranks.
void gatherContext(ShardedGraph &sharded, const Layout &layout);
llvm::Error splitExperts(ShardedGraph &sharded, const Layout &layout);

} // namespace perf::parallel::shard

#endif // PERF_COST_MODELS_PARALLEL_SHARD_STEPS_H
