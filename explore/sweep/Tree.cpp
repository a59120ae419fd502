#include "explore/sweep/Tree.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace perf::explore {

static constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

static bool isClose(double a, double b) {
  return std::abs(a - b) <= 1e-14 * std::max(std::abs(a), std::abs(b));
}

static double finite(double value) {
  return std::isfinite(value) ? value : nothing;
}

double apply(Tree::Op op, double left, double right) {
  switch (op) {
  case Tree::Add:
    return finite(left + right);
  case Tree::Subtract:
    return finite(left - right);
  case Tree::Multiply:
    return finite(left * right);
  case Tree::Divide:
    return finite(left / right);
  case Tree::Remainder: {
    const double times = finite(left / right);
    return isClose(times, std::round(times))
               ? 0
               : finite(left - right * std::floor(times));
  }
  case Tree::AtMost:
    return left < right || isClose(left, right);
  case Tree::Below:
    return left < right && !isClose(left, right);
  case Tree::Equal:
    return isClose(left, right);
  case Tree::Unequal:
    return std::islessgreater(left, right) && !isClose(left, right);
  case Tree::And:
    return std::min(left, right);
  case Tree::Or:
    return std::max(left, right);
  case Tree::Constant:
  case Tree::Lookup:
    break;
  }
  return nothing;
}

namespace {
/// If nothing is known, both ends are NaN and it is not `single`.
struct Interval {
  double low = nothing, high = nothing;
  bool single = false;
};
} // namespace

static Interval hull(llvm::ArrayRef<double> values) {
  Interval result{values[0], values[0]};
  for (const double value : values) {
    if (std::isnan(value))
      return {};
    result.low = std::min(result.low, value);
    result.high = std::max(result.high, value);
  }
  result.single = result.low == result.high;
  return result;
}

static Interval combine(Tree::Op op, Interval a, Interval b) {
  if (a.single && b.single) {
    const double value = apply(op, a.low, b.low);
    return {value, value, true};
  }
  if (std::isnan(a.low) || std::isnan(b.low))
    return op >= Tree::AtMost ? Interval{0, 1} : Interval{};
  if (op == Tree::Remainder && a.low >= 0 && a.high < 0.999 * b.low)
    return a;
  if (op == Tree::Remainder ||
      (op == Tree::Divide && b.low <= 0 && b.high >= 0))
    return {};
  if (op == Tree::Equal || op == Tree::Unequal) {
    const bool apart = apply(Tree::Below, a.high, b.low) != 0 ||
                       apply(Tree::Below, b.high, a.low) != 0;
    return apart ? hull({double(op == Tree::Unequal)}) : Interval{0, 1};
  }
  // Every other op is monotonic in each operand.
  return hull({apply(op, a.low, b.low), apply(op, a.low, b.high),
               apply(op, a.high, b.low), apply(op, a.high, b.high)});
}

static Interval evaluate(const Tree &tree, llvm::ArrayRef<Span> box) {
  if (!tree.operands.empty())
    return combine(tree.op, evaluate(tree.operands[0], box),
                   evaluate(tree.operands[1], box));
  const auto [first, last] = tree.op == Tree::Lookup ? box[tree.axis] : Span();
  if (first == last || tree.rises)
    return {tree.table[first], tree.table[last], first == last};
  return hull(llvm::ArrayRef(tree.table).slice(first, last - first + 1));
}

Verdict judge(const Tree &tree, llvm::ArrayRef<Span> box) {
  const Interval truth = evaluate(tree, box);
  if (truth.high == 0)
    return Verdict::Never;
  return truth.low == 1 ? Verdict::Always : Verdict::Sometimes;
}

std::vector<unsigned> axesOf(const Tree &tree) {
  std::vector<unsigned> axes;
  if (tree.op == Tree::Lookup)
    axes.push_back(tree.axis);
  for (const Tree &operand : tree.operands)
    llvm::append_range(axes, axesOf(operand));
  llvm::sort(axes);
  axes.erase(llvm::unique(axes), axes.end());
  return axes;
}

} // namespace perf::explore
