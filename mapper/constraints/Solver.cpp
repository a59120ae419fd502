// Every variable has one Boolean for each of its values. A formula with few
// combinations of them is tabulated. A larger one multiplies through those
// tables, case by case, so that Z3 only ever sees linear arithmetic.

#include "mapper/constraints/Solver.h"

#include "support/Divisors.h"

#include "llvm/ADT/STLExtras.h"

#include <z3++.h>

#include <cmath>
#include <cstdio>
#include <map>
#include <set>

namespace perf::constraints {

/// A formula with up to this many combinations of values is tabulated.
static constexpr double smallTable = 512;
/// A remainder is always tabulated, and Z3 is not asked about one past this.
static constexpr double largestTable = 100'000;

/// For each value, the condition under which it is taken. One of them holds.
using Cases = std::map<int64_t, z3::expr>;

namespace {
struct Term {
  z3::expr value;
  bool nonNegative = true;
};
} // namespace

struct Solver::Encoding {
  Encoding(const Accelerator &arch, std::vector<std::vector<int64_t>> sizes,
           unsigned effort)
      : arch(arch), stages(arch.stages.size()), sizes(std::move(sizes)),
        effort(effort) {}

  z3::expr fresh(const z3::sort &sort) {
    return context.constant(context.int_symbol(symbols++), sort);
  }
  z3::expr freshBool() { return fresh(context.bool_sort()); }
  z3::expr numeral(Fraction fraction);
  Cases oneOf(llvm::ArrayRef<int64_t> values);
  void encodeDim(unsigned dim);
  void encodeAxes(unsigned stage, unsigned dim);
  void encodeInUse(unsigned stage, unsigned axis);
  const Cases &casesOf(Variable variable);
  double combinations(const Formula &formula);
  void
  forEachPoint(const Formula &formula,
               llvm::function_ref<void(Fraction, z3::expr_vector &)> visit);
  Term tabulate(const Formula &formula, const Term &scale);
  Term times(const Formula &formula, const Term &scale);
  z3::expr term(const Formula &formula) {
    return times(formula, {context.real_val(1)}).value;
  }
  z3::expr position(Variable loop);
  z3::expr condition(const Formula &formula);
  Premise name(const z3::expr &condition);
  unsigned effortUsed();

  const Accelerator &arch;
  const unsigned stages;
  const std::vector<std::vector<int64_t>> sizes;
  const unsigned effort;
  z3::context context;
  z3::solver solver{context, z3::solver::simple()};
  int symbols = 0;
  std::map<Variable, Cases> cases;
  std::map<Variable, z3::expr> positions;
  std::vector<z3::expr> premises;
  /// Something could not be encoded, so no verdict can be trusted.
  bool failed = false;
};

z3::expr Solver::Encoding::numeral(Fraction fraction) {
  const auto digits = [](long double whole) {
    std::string text(std::snprintf(nullptr, 0, "%.0Lf", whole), ' ');
    std::snprintf(text.data(), text.size() + 1, "%.0Lf", whole);
    return text;
  };
  return context.real_val(
      (digits(fraction.top) + "/" + digits(fraction.bottom)).c_str());
}

Cases Solver::Encoding::oneOf(llvm::ArrayRef<int64_t> values) {
  Cases result;
  z3::expr earlier = context.bool_val(false);
  for (const int64_t value : values) {
    const z3::expr taken = freshBool();
    solver.add(!taken || !earlier);
    earlier = earlier || taken;
    result.emplace(value, taken);
  }
  solver.add(earlier);
  return result;
}

void Solver::Encoding::encodeDim(unsigned dim) {
  std::map<int64_t, std::vector<int64_t>> divisors;
  for (const int64_t size : sizes[dim])
    for (const int64_t extent : divisorsOf(size))
      if (!divisors.contains(extent))
        divisors[extent] = divisorsOf(extent);
  const auto values = llvm::to_vector(llvm::make_first_range(divisors));

  cases[{Variable::Total, 0, dim}] = cases[{Variable::Tile, 0, dim}] =
      oneOf(sizes[dim]);
  for (unsigned stage = 0; stage < stages; ++stage) {
    const Cases &inner = cases[{Variable::Tile, stage + 1, dim}] =
        stage + 1 == stages ? oneOf({1}) : oneOf(values);
    const Cases &loop = cases[{Variable::Loop, stage, dim}] = oneOf(values);
    for (const auto &[extent, taken] : cases[{Variable::Tile, stage, dim}]) {
      z3::expr_vector splits(context);
      for (const int64_t part : divisors[extent])
        if (inner.contains(part))
          splits.push_back(inner.at(part) && loop.at(extent / part));
      solver.add(z3::implies(taken, z3::mk_or(splits)));
    }
  }
}

void Solver::Encoding::encodeAxes(unsigned stage, unsigned dim) {
  const z3::expr onX = freshBool();
  for (const Variable::Kind kind : {Variable::SpreadX, Variable::SpreadY}) {
    const z3::expr here = kind == Variable::SpreadX ? onX : !onX;
    Cases spread;
    for (const auto &[bound, taken] : casesOf({Variable::Loop, stage, dim}))
      spread.emplace(bound, bound == 1 ? taken || !here : taken && here);
    cases[{kind, stage, dim}] = std::move(spread);
  }
}

void Solver::Encoding::encodeInUse(unsigned stage, unsigned axis) {
  const int64_t length = arch.array(stage)->shape[axis];
  const Variable::Kind kind = axis == 0 ? Variable::SpreadX : Variable::SpreadY;
  Cases used = oneOf({1});
  for (unsigned dim = 0; dim < sizes.size(); ++dim) {
    const Cases &spread = casesOf({kind, stage, dim});
    std::set<int64_t> products;
    for (const int64_t before : llvm::make_first_range(used))
      for (const int64_t bound : llvm::make_first_range(spread))
        if (bound <= length / before)
          products.insert(before * bound);
    Cases next = oneOf(llvm::to_vector(products));
    for (const auto &[before, reached] : used)
      for (const auto &[bound, taken] : spread)
        solver.add(
            z3::implies(reached && taken, bound <= length / before
                                              ? next.at(before * bound)
                                              : context.bool_val(false)));
    used = std::move(next);
  }
  cases[{Variable::InUse, stage, axis}] = std::move(used);
}

const Cases &Solver::Encoding::casesOf(Variable variable) {
  if (cases.contains(variable))
    return cases[variable];
  if (variable.kind >= Variable::Keeps)
    cases[variable] = oneOf({0, 1});
  else if (variable.kind == Variable::InUse)
    encodeInUse(variable.stage, variable.index);
  else if (variable.kind >= Variable::SpreadX)
    encodeAxes(variable.stage, variable.index);
  else
    encodeDim(variable.index);
  return cases[variable];
}

double Solver::Encoding::combinations(const Formula &formula) {
  double count = 1;
  for (const Variable variable : variablesOf(formula))
    count *= double(casesOf(variable).size());
  return count;
}

/// Gives `visit` the formula's value at each combination of its variables'
/// values, and the conditions that make up that combination.
void Solver::Encoding::forEachPoint(
    const Formula &formula,
    llvm::function_ref<void(Fraction, z3::expr_vector &)> visit) {
  const std::vector<Variable> variables = variablesOf(formula);
  std::vector<Cases::const_iterator> point;
  point.reserve(variables.size());
  for (const Variable variable : variables)
    point.push_back(casesOf(variable).begin());
  const auto valueOf = [&](Variable variable) {
    return point[llvm::find(variables, variable) - variables.begin()]->first;
  };
  for (size_t carried = 0; carried < std::max<size_t>(point.size(), 1);) {
    z3::expr_vector taken(context);
    for (const Cases::const_iterator &at : point)
      taken.push_back(at->second);
    visit(evaluate(formula, valueOf), taken);
    if (point.empty())
      return;
    for (carried = 0; carried < point.size(); ++carried) {
      const Cases &all = casesOf(variables[carried]);
      if (++point[carried] != all.end())
        break;
      point[carried] = all.begin();
    }
  }
}

Term Solver::Encoding::tabulate(const Formula &formula, const Term &scale) {
  const z3::expr result = fresh(context.real_sort());
  if (combinations(formula) > largestTable) {
    failed = true;
    return {result};
  }
  Fraction least{HUGE_VALL};
  forEachPoint(formula, [&](Fraction value, z3::expr_vector &taken) {
    if (value.top < least.top)
      least = value;
    const z3::expr product = numeral(value) * scale.value;
    solver.add(
        z3::implies(z3::mk_and(taken), result <= product && result >= product));
  });
  // Implied, but it lets Z3 bound a product before it has chosen every factor.
  if (scale.nonNegative)
    solver.add(result >= numeral(least) * scale.value);
  return {result, scale.nonNegative && least.top >= 0};
}

Term Solver::Encoding::times(const Formula &formula, const Term &scale) {
  if (formula.kind == Formula::Number)
    return {numeral(formula.value) * scale.value,
            scale.nonNegative && formula.value.top >= 0};
  if (formula.kind == Formula::Choice || formula.kind == Formula::Modulo ||
      (formula.kind != Formula::Multiply &&
       combinations(formula) <= smallTable))
    return tabulate(formula, scale);
  const Term left = times(formula.operands[0], scale);
  if (formula.kind == Formula::Multiply)
    return times(formula.operands[1], left);
  const Term right = times(formula.operands[1], scale);
  if (formula.kind == Formula::Subtract)
    return {left.value - right.value, false};
  return {left.value + right.value, left.nonNegative && right.nonNegative};
}

z3::expr Solver::Encoding::position(Variable loop) {
  return positions.try_emplace(loop, fresh(context.real_sort())).first->second;
}

z3::expr Solver::Encoding::condition(const Formula &formula) {
  z3::expr_vector parts(context);
  if (formula.kind >= Formula::All) {
    for (const Formula &operand : formula.operands)
      parts.push_back(condition(operand));
    return formula.kind == Formula::All ? z3::mk_and(parts) : z3::mk_or(parts);
  }
  const Formula &left = formula.operands[0], &right = formula.operands[1];
  if (formula.kind == Formula::Inside)
    return casesOf(left.variable).at(1) || casesOf(right.variable).at(1) ||
           position(left.variable) < position(right.variable);
  if (variablesOf(formula).size() == 1 || combinations(formula) <= smallTable) {
    forEachPoint(formula, [&](Fraction holds, z3::expr_vector &taken) {
      if (holds.top != 0)
        parts.push_back(z3::mk_and(taken));
    });
    return z3::mk_or(parts);
  }
  const z3::expr a = term(left);
  const z3::expr b = term(right);
  if (formula.kind == Formula::Less)
    return a < b;
  if (formula.kind == Formula::LessEqual)
    return a <= b;
  return formula.kind == Formula::Equal ? a == b : a != b;
}

Solver::Premise Solver::Encoding::name(const z3::expr &condition) {
  premises.push_back(freshBool());
  solver.add(z3::implies(premises.back(), condition));
  return premises.size() - 1;
}

unsigned Solver::Encoding::effortUsed() {
  const z3::stats stats = solver.statistics();
  for (unsigned entry = 0; entry < stats.size(); ++entry)
    if (stats.key(entry) == "rlimit count")
      return stats.is_uint(entry) ? stats.uint_value(entry) : effort;
  return 0;
}

Solver::Solver(const Accelerator &arch, std::vector<std::vector<int64_t>> sizes,
               unsigned effort) {
  try {
    encoding = std::make_unique<Encoding>(arch, std::move(sizes), effort);
    z3::params params(encoding->context);
    // Z3 would otherwise take over the process's handler of Ctrl-C.
    params.set("ctrl_c", false);
    params.set("rlimit", effort);
    params.set("relevancy", 0U);
    encoding->solver.set(params);
  } catch (const z3::exception &) {
    encoding.reset();
  }
}

Solver::~Solver() = default;

Solver::Premise Solver::add(const Formula &condition) {
  try {
    if (encoding)
      return encoding->name(encoding->condition(condition));
  } catch (const z3::exception &) {
    encoding->failed = true;
  }
  return 0;
}

Solver::Verdict Solver::check(llvm::ArrayRef<Premise> premises) {
  if (!encoding || encoding->failed)
    return Unknown;
  try {
    if (encoding->effortUsed() >= encoding->effort)
      return Unknown;
    z3::expr_vector assumed(encoding->context);
    for (const Premise premise : premises)
      assumed.push_back(encoding->premises[premise]);
    const z3::check_result result = encoding->solver.check(assumed);
    if (result != z3::unsat)
      return result == z3::sat ? Possible : Unknown;
    lastCore.clear();
    for (const z3::expr &member : encoding->solver.unsat_core())
      for (const Premise premise : premises)
        if (z3::eq(member, encoding->premises[premise]))
          lastCore.push_back(premise);
    llvm::sort(lastCore);
    return Impossible;
  } catch (const z3::exception &) {
    encoding->failed = true;
    return Unknown;
  }
}

std::optional<Fraction> Solver::minimize(const Formula &term,
                                         std::vector<Premise> premises) {
  if (!encoding)
    return std::nullopt;
  try {
    const z3::expr value = encoding->term(term);
    const auto valueInModel = [&] {
      const z3::model model = encoding->solver.get_model();
      return evaluate(term, [&](Variable variable) {
        return llvm::find_if(encoding->casesOf(variable),
                             [&](const auto &at) {
                               return model.eval(at.second, true).is_true();
                             })
            ->first;
      });
    };
    if (check(premises) != Possible)
      return std::nullopt;
    // Numerators below `floor` are ruled out. Steps down double until one
    // fails, and then halve.
    Fraction best = valueInModel();
    long double floor = -HUGE_VALL;
    premises.emplace_back();
    for (long double step = 1; floor < best.top; step *= 2) {
      const long double limit =
          std::isinf(floor) ? best.top - step
                            : std::floor(floor + (best.top - floor) / 2);
      if (std::abs(limit) >= 0x1p63L)
        return std::nullopt;
      premises.back() =
          encoding->name(value <= encoding->numeral({limit, best.bottom}));
      const Verdict verdict = check(premises);
      if (verdict == Unknown)
        return std::nullopt;
      if (verdict == Possible)
        best = valueInModel();
      else
        floor = limit + 1;
    }
    return best;
  } catch (const z3::exception &) {
    encoding->failed = true;
    return std::nullopt;
  }
}

} // namespace perf::constraints
