// An expression becomes a list of cases: each value that it can take, and when
// it does. So Z3 sees only Booleans, and agrees with `apply` to the last bit.

#include "explore/sweep/Solver.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <z3++.h>

#include <cmath>
#include <map>

namespace perf::explore {

/// Z3 is told nothing of an operation on more pairs of values than this.
static constexpr size_t mostPairs = 20'000;
/// For one question, in Z3's own count of work.
static constexpr unsigned effort = 5'000'000;

/// By the bits of each value. Exactly one of the conditions holds.
using Cases = std::map<uint64_t, z3::expr>;

struct Solver::Encoding {
  explicit Encoding(const Sweep &sweep);

  z3::expr fresh() {
    return context.constant(context.int_symbol(symbols++), context.bool_sort());
  }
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
  solver.set("rlimit", effort);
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
    const z3::check_result answer = encoding->solver.check(assumed);
    gaveUp = answer == z3::unknown;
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
