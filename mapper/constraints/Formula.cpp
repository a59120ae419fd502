#include "mapper/constraints/Formula.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace perf::constraints {

Formula number(long double top, long double bottom) {
  return {.kind = Formula::Number, .value = {top, bottom}};
}

Formula choice(Variable::Kind kind, unsigned stage, unsigned index) {
  return {.kind = Formula::Choice, .variable = {kind, stage, index}};
}

static Fraction truth(bool holds) { return {holds ? 1.0L : 0.0L}; }

static Fraction apply(Formula::Kind kind, Fraction a, Fraction b) {
  const long double left = a.top * b.bottom, right = b.top * a.bottom;
  const long double bottom = a.bottom * b.bottom;
  switch (kind) {
  case Formula::Add:
    return {left + right, bottom};
  case Formula::Subtract:
    return {left - right, bottom};
  case Formula::Multiply:
    return {a.top * b.top, bottom};
  case Formula::Modulo: {
    const long double rest = right == 0 ? left : std::fmod(left, right);
    return {rest < 0 ? rest + std::abs(right) : rest, bottom};
  }
  case Formula::Less:
    return truth(left < right);
  case Formula::LessEqual:
    return truth(left <= right);
  case Formula::Equal:
    return truth(left == right);
  default:
    return truth(left != right);
  }
}

static Formula pair(Formula::Kind kind, Formula left, Formula right) {
  Formula result{.kind = kind};
  result.operands.reserve(2);
  result.operands.push_back(std::move(left));
  result.operands.push_back(std::move(right));
  return result;
}

static bool isNumber(const Formula &formula, int value) {
  return formula.kind == Formula::Number && formula.value.top == value &&
         formula.value.bottom == 1;
}

Formula combine(Formula::Kind kind, Formula left, Formula right) {
  if (left.kind == Formula::Number && right.kind == Formula::Number) {
    const Fraction value = apply(kind, left.value, right.value);
    if (kind < Formula::Less)
      return number(value.top, value.bottom);
    return {.kind = value.top != 0 ? Formula::All : Formula::Any};
  }
  if (kind == Formula::Add || kind == Formula::Multiply) {
    const int neutral = kind == Formula::Add ? 0 : 1;
    if (isNumber(left, neutral))
      return right;
    if (isNumber(right, neutral))
      return left;
  }
  return pair(kind, std::move(left), std::move(right));
}

Formula inside(unsigned stage, unsigned innerDim, unsigned outerDim) {
  Formula inner = choice(Variable::Loop, stage, innerDim);
  if (innerDim == outerDim)
    return equals(std::move(inner), 1);
  return pair(Formula::Inside, std::move(inner),
              choice(Variable::Loop, stage, outerDim));
}

static Formula join(Formula::Kind kind, std::vector<Formula> conditions) {
  Formula result{.kind = kind};
  for (Formula &condition : conditions) {
    if (condition.kind == kind)
      llvm::move(condition.operands, std::back_inserter(result.operands));
    else if (condition.isTrue() || condition.isFalse())
      return std::move(condition);
    else
      result.operands.push_back(std::move(condition));
  }
  if (result.operands.size() == 1)
    return std::move(result.operands.front());
  return result;
}

Formula allOf(std::vector<Formula> conditions) {
  return join(Formula::All, std::move(conditions));
}

Formula anyOf(std::vector<Formula> conditions) {
  return join(Formula::Any, std::move(conditions));
}

Formula negate(Formula condition) {
  std::vector<Formula> &parts = condition.operands;
  switch (condition.kind) {
  case Formula::Less:
    return pair(Formula::LessEqual, parts[1], parts[0]);
  case Formula::LessEqual:
    return pair(Formula::Less, parts[1], parts[0]);
  case Formula::Equal:
    return pair(Formula::NotEqual, parts[0], parts[1]);
  case Formula::NotEqual:
    return pair(Formula::Equal, parts[0], parts[1]);
  case Formula::Inside:
    return allOf({pair(Formula::Less, number(1), parts[0]),
                  pair(Formula::Less, number(1), parts[1]),
                  pair(Formula::Inside, parts[1], parts[0])});
  default:
    for (Formula &part : parts)
      part = negate(std::move(part));
    return join(condition.kind == Formula::All ? Formula::Any : Formula::All,
                std::move(parts));
  }
}

static void collect(const Formula &formula, std::vector<Variable> &variables) {
  if (formula.kind == Formula::Choice)
    variables.push_back(formula.variable);
  for (const Formula &operand : formula.operands)
    collect(operand, variables);
}

std::vector<Variable> variablesOf(const Formula &formula) {
  std::vector<Variable> variables;
  collect(formula, variables);
  llvm::sort(variables);
  variables.erase(llvm::unique(variables), variables.end());
  return variables;
}

bool hasOrder(const Formula &formula) {
  return formula.kind == Formula::Inside ||
         llvm::any_of(formula.operands, hasOrder);
}

Formula substitute(const Formula &formula, Variable variable, int64_t value) {
  if (formula.kind == Formula::Choice && formula.variable == variable)
    return number(value);
  if (formula.operands.empty())
    return formula;
  std::vector<Formula> parts;
  parts.reserve(formula.operands.size());
  for (const Formula &operand : formula.operands)
    parts.push_back(substitute(operand, variable, value));
  if (formula.kind >= Formula::All)
    return join(formula.kind, std::move(parts));
  return combine(formula.kind, std::move(parts[0]), std::move(parts[1]));
}

Fraction evaluate(const Formula &formula,
                  llvm::function_ref<int64_t(Variable)> valueOf) {
  const auto holds = [&](const Formula &part) {
    return evaluate(part, valueOf).top != 0;
  };
  switch (formula.kind) {
  case Formula::Number:
    return formula.value;
  case Formula::Choice:
    return {static_cast<long double>(valueOf(formula.variable))};
  case Formula::All:
    return truth(llvm::all_of(formula.operands, holds));
  case Formula::Any:
    return truth(llvm::any_of(formula.operands, holds));
  default:
    return apply(formula.kind, evaluate(formula.operands[0], valueOf),
                 evaluate(formula.operands[1], valueOf));
  }
}

} // namespace perf::constraints
