// Whole numbers become bit vectors that are too wide to overflow. Any other
// expression becomes a list of cases: each value that it can take, and when it
// does. Both agree with `apply` to the last bit.

#include "explore/sweep/Solver.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <z3++.h>

#include <cmath>
#include <map>

namespace perf::explore {

/// Z3 is told nothing of an operation on more pairs of values than this.
static constexpr size_t mostPairs = 20'000;

/// Up to here, `apply` is exact on whole numbers, and tells them apart.
static constexpr double largestWhole = 1e13;

namespace {
/// A signed bit vector, and bounds on its value.
struct Whole {
  z3::expr bits;
  double low = 0, high = 0;

  z3::expr in(unsigned width) const {
    const unsigned own = bits.get_sort().bv_size();
    return width > own ? z3::sext(bits, width - own)
                       : bits.extract(width - 1, 0);
  }
};
} // namespace

/// By the bits of each value. Exactly one of the conditions holds.
using Cases = std::map<uint64_t, z3::expr>;

struct Solver::Encoding {
  explicit Encoding(const Sweep &sweep);

  z3::expr fresh() {
    return context.constant(context.int_symbol(symbols++), context.bool_sort());
  }
  z3::expr lookUp(const Tree &tree, Span span, unsigned width);
  std::optional<Whole> encodeWhole(const Tree &tree);
  std::optional<z3::expr> compareWholes(const Tree &tree);
  std::optional<Cases> encode(const Tree &tree);

  z3::context context;
  z3::solver solver{context, "QF_FD"};
  int symbols = 0;
  /// For each axis and each n, whether its place is below n.
  std::vector<std::vector<z3::expr>> below;
  /// For each condition, what turns it on.
  std::vector<z3::expr> switches;
};

static uint64_t bitsOf(double value) {
  return llvm::bit_cast<uint64_t>(std::isnan(value) ? std::nan("") : value);
}

static unsigned widthOf(double low, double high) {
  return llvm::bit_width(uint64_t(std::max(-low, high))) + 1;
}

z3::expr Solver::Encoding::lookUp(const Tree &tree, Span span, unsigned width) {
  if (span.first == span.last)
    return context.bv_val(int64_t(tree.table[span.first]), width);
  const uint32_t middle = (span.first + span.last) / 2;
  return z3::ite(below[tree.axis][middle + 1],
                 lookUp(tree, {span.first, middle}, width),
                 lookUp(tree, {middle + 1, span.last}, width));
}

std::optional<Whole> Solver::Encoding::encodeWhole(const Tree &tree) {
  if (tree.operands.empty()) {
    if (!llvm::all_of(tree.table, [](double value) {
          return value == std::floor(value) && std::abs(value) <= largestWhole;
        }))
      return std::nullopt;
    const auto [low, high] = std::ranges::minmax(tree.table);
    return Whole{
        lookUp(tree, {0, uint32_t(tree.table.size() - 1)}, widthOf(low, high)),
        low, high};
  }
  if (tree.op == Tree::Divide || tree.op >= Tree::AtMost)
    return std::nullopt;
  const std::optional<Whole> a = encodeWhole(tree.operands[0]),
                             b = encodeWhole(tree.operands[1]);
  if (!a || !b || (tree.op == Tree::Remainder && b->low <= 0))
    return std::nullopt;
  if (tree.op == Tree::Remainder) {
    const unsigned width = widthOf(a->low, std::max(a->high, b->high));
    return Whole{z3::smod(a->in(width), b->in(width)), 0, b->high};
  }
  const auto [low, high] = std::ranges::minmax(
      {apply(tree.op, a->low, b->low), apply(tree.op, a->low, b->high),
       apply(tree.op, a->high, b->low), apply(tree.op, a->high, b->high)});
  if (std::max(-low, high) > largestWhole)
    return std::nullopt;
  const z3::expr x = a->in(widthOf(low, high)), y = b->in(widthOf(low, high));
  if (tree.op == Tree::Multiply)
    return Whole{x * y, low, high};
  return Whole{tree.op == Tree::Add ? x + y : x - y, low, high};
}

std::optional<z3::expr> Solver::Encoding::compareWholes(const Tree &tree) {
  if (tree.op < Tree::AtMost || tree.op > Tree::Unequal)
    return std::nullopt;
  const std::optional<Whole> a = encodeWhole(tree.operands[0]),
                             b = encodeWhole(tree.operands[1]);
  if (!a || !b)
    return std::nullopt;
  const unsigned width =
      widthOf(std::min(a->low, b->low), std::max(a->high, b->high));
  const z3::expr x = a->in(width), y = b->in(width);
  if (tree.op >= Tree::Equal)
    return tree.op == Tree::Equal ? x == y : x != y;
  return tree.op == Tree::AtMost ? x <= y : x < y;
}

std::optional<Cases> Solver::Encoding::encode(const Tree &tree) {
  std::map<uint64_t, z3::expr_vector> ways;
  const auto add = [&](double value, const z3::expr &when) {
    ways.try_emplace(bitsOf(value), context).first->second.push_back(when);
  };
  if (tree.op == Tree::Constant) {
    add(tree.table[0], context.bool_val(true));
  } else if (tree.op == Tree::Lookup) {
    for (const auto [place, value] : llvm::enumerate(tree.table))
      add(value, below[tree.axis][place + 1] && !below[tree.axis][place]);
  } else if (const std::optional<z3::expr> holds = compareWholes(tree)) {
    add(0, !*holds);
    add(1, *holds);
  } else {
    const std::optional<Cases> left = encode(tree.operands[0]),
                               right = encode(tree.operands[1]);
    if (left && right && left->size() * right->size() <= mostPairs) {
      for (const auto &[a, whenA] : *left)
        for (const auto &[b, whenB] : *right)
          add(apply(tree.op, llvm::bit_cast<double>(a),
                    llvm::bit_cast<double>(b)),
              whenA && whenB);
    } else if (tree.op >= Tree::AtMost) {
      const z3::expr unknown = fresh();
      add(0, !unknown);
      add(1, unknown);
    } else {
      return std::nullopt;
    }
  }
  Cases cases;
  for (const auto &[value, whens] : ways)
    cases.emplace(value, z3::mk_or(whens));
  return cases;
}

Solver::Encoding::Encoding(const Sweep &sweep) : below(sweep.axes.size()) {
  // Or Z3 would take the signal from the program.
  solver.set("ctrl_c", false);
  for (const Condition &condition : sweep.conditions) {
    for (const unsigned axis : axesOf(*condition.tree)) {
      std::vector<z3::expr> &steps = below[axis];
      if (!steps.empty())
        continue;
      steps.push_back(context.bool_val(false));
      while (steps.size() < sweep.axes[axis].values.size()) {
        steps.push_back(fresh());
        solver.add(z3::implies(steps[steps.size() - 2], steps.back()));
      }
      steps.push_back(context.bool_val(true));
    }
    switches.push_back(fresh());
    const Cases cases = encode(*condition.tree).value_or(Cases());
    z3::expr_vector holds(context);
    for (const auto &[value, when] : cases)
      if (llvm::bit_cast<double>(value) == 1)
        holds.push_back(when);
      else
        solver.add(z3::implies(switches.back(), !when));
    solver.add(z3::implies(switches.back(), z3::mk_or(holds)));
  }
}

Solver::Solver(const Sweep &sweep) : sweep(sweep) {}
Solver::~Solver() = default;

std::optional<std::vector<unsigned>>
Solver::refute(const Box &box, llvm::ArrayRef<unsigned> conditions) {
  if (gaveUp)
    return std::nullopt;
  try {
    if (!encoding)
      encoding = std::make_unique<Encoding>(sweep);
    z3::expr_vector assumed(encoding->context);
    for (const unsigned condition : conditions)
      assumed.push_back(encoding->switches[condition]);
    for (const auto [span, steps] : llvm::zip_equal(box, encoding->below)) {
      if (!steps.empty() && span.first > 0)
        assumed.push_back(!steps[span.first]);
      if (span.last + 2 < steps.size())
        assumed.push_back(steps[span.last + 1]);
    }
    encoding->solver.set("rlimit", effort);
    const z3::check_result answer = encoding->solver.check(assumed);
    if (answer == z3::unknown)
      effort *= 2;
    const z3::stats stats = encoding->solver.statistics();
    for (unsigned entry = 0; entry < stats.size(); ++entry)
      if (stats.key(entry) == "rlimit count")
        spent = stats.is_uint(entry) ? stats.uint_value(entry)
                                     : uint64_t(stats.double_value(entry));
    if (answer != z3::unsat)
      return std::nullopt;
    std::vector<unsigned> core;
    for (const z3::expr &needed : encoding->solver.unsat_core())
      for (const unsigned condition : conditions)
        if (z3::eq(needed, encoding->switches[condition]))
          core.push_back(condition);
    llvm::sort(core);
    return core;
  } catch (const z3::exception &) {
    gaveUp = true;
    return std::nullopt;
  }
}

} // namespace perf::explore
