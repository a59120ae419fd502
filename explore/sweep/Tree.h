// A condition as an expression, and its value at a point or over many.

#ifndef PERF_EXPLORE_SWEEP_TREE_H
#define PERF_EXPLORE_SWEEP_TREE_H

#include "explore/Sweep.h"

namespace perf::explore {

/// The places from `first` to `last` of one axis.
struct Span {
  uint32_t first = 0, last = 0;
};
/// One span for each axis.
using Box = std::vector<Span>;

/// Truth is 1 or 0. What has no value, as a division by 0, is NaN, and every
/// comparison with it is false.
struct Condition::Tree {
  enum Op : uint8_t {
    Constant,
    Lookup,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    AtMost,
    Below,
    Equal,
    Unequal,
    And,
    Or,
  };
  Op op = Constant;
  /// A constant's one value, or a lookup's for each value of its axis.
  std::vector<double> table;
  unsigned axis = 0;
  /// Whether the table is in rising order.
  bool rises = false;
  /// Two, for any other op.
  std::vector<Tree> operands;
};
using Tree = Condition::Tree;

/// Numbers that differ only by rounding are equal.
double apply(Tree::Op op, double left, double right);

enum class Verdict : uint8_t { Never, Sometimes, Always };
/// By interval arithmetic. `Sometimes` may stand for either of the others,
/// unless every axis that `tree` reads has one value in `box`.
Verdict judge(const Tree &tree, llvm::ArrayRef<Span> box);

/// The axes that `tree` reads, in order.
std::vector<unsigned> axesOf(const Tree &tree);

} // namespace perf::explore

#endif // PERF_EXPLORE_SWEEP_TREE_H
