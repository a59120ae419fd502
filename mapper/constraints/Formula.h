// Numbers and conditions over the choices in one layer's mapping.

#ifndef PERF_MAPPER_CONSTRAINTS_FORMULA_H
#define PERF_MAPPER_CONSTRAINTS_FORMULA_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <compare>
#include <cstdint>
#include <vector>

namespace perf::constraints {

/// One choice in a mapping.
struct Variable {
  enum Kind : uint8_t {
    Total,   ///< The padded size. Its stage is 0.
    Tile,    ///< The extent that `stage` and all inside it span.
    Loop,    ///< The product of `stage`'s bounds.
    SpreadX, ///< The bound on one axis of an array.
    SpreadY,
    /// The instances in use along axis `index`. To name it is to take the
    /// array's shape as fixed.
    InUse,
    Keeps, ///< 1 if the memory keeps the slot, otherwise 0.
    /// 1 if the slot takes the memory's whole tile, and 0 if its own lies
    /// inside all the memory's loops.
    Spans,
  };
  Kind kind = Tile;
  unsigned stage = 0;
  /// A dimension, an axis for `InUse`, or a slot for `Keeps` and `Spans`.
  unsigned index = 0;
  auto operator<=>(const Variable &) const = default;
};

/// Whole numbers over a positive denominator, exact while both are below 2^64.
/// It is never reduced, so a formula's denominator is the same at every point.
struct Fraction {
  long double top = 0, bottom = 1;
};

/// A tree with no negation in it. The functions below build one, and fold what
/// is constant: a condition that always holds is `All` of nothing, and one that
/// never does is `Any` of nothing.
struct Formula {
  enum Kind : uint8_t {
    Number,
    Choice, ///< The value of `variable`.
    Add,
    Subtract,
    Multiply,
    Modulo, ///< Never negative. `x % 0` is `x`.
    Less,
    LessEqual,
    Equal,
    NotEqual,
    /// The first of two loops of a memory lies inside the second, or either
    /// has bound 1.
    Inside,
    All,
    Any,
  };
  Kind kind = All;
  std::vector<Formula> operands;
  Variable variable;
  Fraction value;

  bool isTrue() const { return kind == All && operands.empty(); }
  bool isFalse() const { return kind == Any && operands.empty(); }
};

Formula number(long double top, long double bottom = 1);
Formula choice(Variable::Kind kind, unsigned stage, unsigned index);
/// `kind` is one of `Add` to `NotEqual`.
Formula combine(Formula::Kind kind, Formula left, Formula right);
Formula inside(unsigned stage, unsigned innerDim, unsigned outerDim);
Formula allOf(std::vector<Formula> conditions);
Formula anyOf(std::vector<Formula> conditions);
Formula negate(Formula condition);

inline Formula operator+(Formula left, Formula right) {
  return combine(Formula::Add, std::move(left), std::move(right));
}
inline Formula operator*(Formula left, Formula right) {
  return combine(Formula::Multiply, std::move(left), std::move(right));
}
inline Formula equals(Formula term, int64_t value) {
  return combine(Formula::Equal, std::move(term), number(value));
}
inline Formula atMost(Formula left, Formula right) {
  return combine(Formula::LessEqual, std::move(left), std::move(right));
}

/// Sorted, each once.
std::vector<Variable> variablesOf(const Formula &formula);
bool hasOrder(const Formula &formula);

/// `formula`, which has no `Inside`, with `value` in place of `variable`.
Formula substitute(const Formula &formula, Variable variable, int64_t value);

/// The value of a formula that has no `Inside`. A condition gives 1 or 0.
Fraction evaluate(const Formula &formula,
                  llvm::function_ref<int64_t(Variable)> valueOf);

} // namespace perf::constraints

#endif // PERF_MAPPER_CONSTRAINTS_FORMULA_H
