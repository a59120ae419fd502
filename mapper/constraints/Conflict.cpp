#include "mapper/Conflict.h"

#include "mapper/constraints/Demands.h"
#include "mapper/constraints/Solver.h"
#include "mapper/search/Padding.h"
#include "support/QuantityText.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using llvm::ArrayRef;

namespace perf {

using namespace constraints;

/// In Z3's resource units: a few seconds of one core.
static constexpr unsigned solverEffort = 10'000'000;

namespace {
/// The first are the demands, in order; changed demands come after them.
using Premises = std::vector<Solver::Premise>;

/// A demand with another figure in it.
struct Change {
  /// Such as "'size: 15 KiB' for 'buffer'".
  std::string text;
  Formula condition;
};

class Explainer {
public:
  Explainer(const Problem &problem, const Accelerator &arch,
            const Mapspace &mapspace);

  llvm::Error run();

private:
  Solver::Verdict check(Premises premises);
  std::optional<Fraction> least(const Formula &term, Premises premises);
  std::optional<Fraction> most(const Formula &term, const Premises &premises);
  bool removedTogether(unsigned first, unsigned second) const;
  Premises without(Premises premises, unsigned demand) const;
  Premises shrink(Premises conflict);

  std::optional<Change> changeBound(const Demand &demand, const Premises &rest);
  std::optional<Change> changeLimit(const Demand &demand, const Premises &rest);
  std::optional<Change> smallestChange(unsigned demand, const Premises &rest);
  std::string removal(unsigned demand) const;
  std::vector<Note> singleFixes(const Premises &conflict);
  std::vector<Note> jointFix();
  std::string headline(const Premises &conflict);

  const Binding binding;
  const Accelerator &arch;
  const std::vector<Demand> demands;
  const std::vector<search::Sizes> shapes;
  Solver solver;
  Premises everything;
  Solver::Premise fixed = 0;
};
} // namespace

/// The layer's own shape, then those that it may be padded to. The imperfect
/// mapspace has too many to list, and is explained by its padded ones.
static std::vector<search::Sizes> shapesOf(const Binding &binding,
                                           const Mapspace &mapspace) {
  std::vector<search::Sizes> shapes = {search::sizesOf(binding.problem)};
  if (mapspace.factors != Mapspace::Factors::Perfect)
    llvm::append_range(shapes,
                       search::listPaddedShapes(binding.problem, binding.arch));
  return shapes;
}

static std::vector<std::vector<int64_t>>
sizesByDim(ArrayRef<search::Sizes> shapes) {
  std::vector<std::vector<int64_t>> sizes(shapes.front().size());
  for (const search::Sizes &shape : shapes)
    for (unsigned dim = 0; dim < shape.size(); ++dim)
      if (!llvm::is_contained(sizes[dim], shape[dim]))
        sizes[dim].push_back(shape[dim]);
  return sizes;
}

static Formula takesOneOf(ArrayRef<search::Sizes> shapes) {
  std::vector<Formula> cases;
  for (const search::Sizes &shape : shapes) {
    std::vector<Formula> sizes;
    sizes.reserve(shape.size());
    for (unsigned dim = 0; dim < shape.size(); ++dim)
      sizes.push_back(equals(choice(Variable::Total, 0, dim), shape[dim]));
    cases.push_back(allOf(std::move(sizes)));
  }
  return anyOf(std::move(cases));
}

Explainer::Explainer(const Problem &problem, const Accelerator &arch,
                     const Mapspace &mapspace)
    : binding{problem, arch, /*byAxis=*/true}, arch(arch),
      demands(demandsOf(binding, mapspace)),
      shapes(shapesOf(binding, mapspace)),
      solver(arch, sizesByDim(shapes), solverEffort) {
  for (const Demand &demand : demands)
    everything.push_back(solver.add(demand.condition));
  fixed = solver.add(allOf({fixedKeeps(arch), takesOneOf(shapes)}));
}

Solver::Verdict Explainer::check(Premises premises) {
  premises.push_back(fixed);
  return solver.check(premises);
}

std::optional<Fraction> Explainer::least(const Formula &term,
                                         Premises premises) {
  premises.push_back(fixed);
  return solver.minimize(term, std::move(premises));
}

std::optional<Fraction> Explainer::most(const Formula &term,
                                        const Premises &premises) {
  std::optional<Fraction> value = least(number(-1) * term, premises);
  if (value)
    value->top = 0 - value->top;
  return value;
}

/// A named dataflow is removed whole.
bool Explainer::removedTogether(unsigned first, unsigned second) const {
  const auto inDataflow = [&](unsigned index) {
    return index < demands.size() && demands[index].constraint &&
           !demands[index].constraint->dataflow.empty();
  };
  return first == second || (inDataflow(first) && inDataflow(second));
}

Premises Explainer::without(Premises premises, unsigned demand) const {
  llvm::erase_if(
      premises, [&](unsigned other) { return removedTogether(demand, other); });
  return premises;
}

/// Drops every member that `conflict` is still a conflict without.
Premises Explainer::shrink(Premises conflict) {
  llvm::erase(conflict, fixed);
  for (const unsigned member : Premises(conflict)) {
    Premises rest = conflict;
    llvm::erase(rest, member);
    if (rest.size() < conflict.size() && check(rest) == Solver::Impossible) {
      conflict = solver.core();
      llvm::erase(conflict, fixed);
    }
  }
  return conflict;
}

/// A whole number of the largest unit that adds under 10% to `bits`.
static std::pair<std::string, long double> roundedSize(long double bits) {
  static constexpr std::pair<const char *, long double> units[] = {
      {" GiB", 0x1p33L}, {" MiB", 0x1p23L}, {" KiB", 0x1p13L}, {" B", 8}};
  const auto *unit = std::find_if(
      std::begin(units), std::end(units) - 1, [&](const auto &candidate) {
        return std::ceil(bits / candidate.second) * candidate.second <=
               bits * 1.1L;
      });
  const long double count = std::ceil(bits / unit->second);
  return {std::to_string(int64_t(count)) + unit->first, count * unit->second};
}

/// The nearest bound that works; of two, the lower.
std::optional<Change> Explainer::changeBound(const Demand &demand,
                                             const Premises &rest) {
  const auto &rule = std::get<BoundRule>(demand.constraint->rule);
  const DimMask dims = binding.dimsOf(rule.dim);
  const Formula loop = binding.product(Variable::Loop, demand.stage, dims);
  const int64_t wanted = rule.bound.value_or(binding.sizeOf(dims));
  Premises below = rest, above = rest;
  below.push_back(solver.add(atMost(loop, number(wanted))));
  above.push_back(solver.add(atMost(number(wanted), loop)));
  std::optional<Fraction> bound = most(loop, below);
  const std::optional<Fraction> higher = least(loop, above);
  if (higher && (!bound || higher->top - wanted < wanted - bound->top))
    bound = higher;
  if (!bound)
    return std::nullopt;
  return Change{"'" + rule.dim + ": " + std::to_string(int64_t(bound->top)) +
                    "' for '" + arch.stageName(demand.stage) + "'",
                equals(loop, int64_t(bound->top))};
}

/// For a rule that holds a quantity above or below a number.
std::optional<Change> Explainer::changeLimit(const Demand &demand,
                                             const Premises &rest) {
  const auto &rule = std::get<RequireRule>(demand.constraint->rule);
  const Expression &condition = rule.condition;
  if (condition.kind != Expression::Less &&
      condition.kind != Expression::LessEqual)
    return std::nullopt;
  const bool isFloor = condition.operands[0].kind == Expression::Number;
  if (isFloor == (condition.operands[1].kind == Expression::Number))
    return std::nullopt;
  const Expression &subject = condition.operands[isFloor ? 1 : 0];
  const Formula term = binding.bind(subject);
  const std::optional<Fraction> best =
      isFloor ? most(term, rest) : least(term, rest);
  if (!best || best->top < 0 || best->top > 1e15L)
    return std::nullopt;

  // Three decimals, rounded towards the side that still holds.
  const long double exact = best->top * 1000 / best->bottom;
  const auto thousandths =
      int64_t(isFloor ? std::floor(exact) : std::ceil(exact));
  const std::string digits =
      std::to_string(thousandths / 1000) + "." +
      std::to_string(1000 + thousandths % 1000).substr(1);
  const Formula limit = number(thousandths, 1000);
  return Change{"'" + rule.textOf(subject) + (isFloor ? " >= " : " <= ") +
                    llvm::StringRef(digits).rtrim('0').rtrim('.').str() + "'",
                isFloor ? atMost(limit, term) : atMost(term, limit)};
}

/// The least change to a figure in `demand` that `rest` then agrees with.
std::optional<Change> Explainer::smallestChange(unsigned index,
                                                const Premises &rest) {
  const Demand &demand = demands[index];
  if (const Constraint *constraint = demand.constraint) {
    if (!constraint->dataflow.empty())
      return std::nullopt;
    if (std::holds_alternative<BoundRule>(constraint->rule))
      return changeBound(demand, rest);
    if (std::holds_alternative<RequireRule>(constraint->rule))
      return changeLimit(demand, rest);
    return std::nullopt;
  }
  if (demand.kind == Demand::Dedicated)
    return std::nullopt;
  Premises premises = rest;
  // An array of another shape would be given other padded sizes.
  if (demand.kind == Demand::Axis)
    premises.push_back(solver.add(takesOneOf(shapes.front())));
  const std::optional<Fraction> need = least(demand.used, premises);
  if (!need)
    return std::nullopt;
  const std::string owner = "' for '" + arch.stageName(demand.stage) + "'";
  if (demand.kind == Demand::Capacity) {
    const auto [size, bits] = roundedSize(need->top);
    return Change{"'size: " + size + owner, atMost(demand.used, number(bits))};
  }
  std::array<int64_t, 2> shape = arch.array(demand.stage)->shape;
  shape[demand.index] = int64_t(need->top);
  return Change{"'shape: [" + std::to_string(shape[0]) + ", " +
                    std::to_string(shape[1]) + "]" + owner,
                atMost(demand.used, number(need->top))};
}

std::string Explainer::removal(unsigned index) const {
  const Demand &demand = demands[index];
  const std::string stage = "'" + arch.stageName(demand.stage) + "'";
  if (demand.kind == Demand::Dedicated)
    return "'bypass: [" + slotName(allSlots[demand.index]).str() + "]' for " +
           stage;
  if (!demand.constraint)
    return "enlarging " + stage;
  if (!demand.constraint->dataflow.empty())
    return "'dataflow: free'";
  return "removing this constraint";
}

/// The members of `conflict` that mend everything by changing alone.
std::vector<Note> Explainer::singleFixes(const Premises &conflict) {
  std::vector<Note> notes;
  Premises tried;
  for (const unsigned member : conflict) {
    if (without(tried, member) != tried)
      continue;
    tried.push_back(member);
    const Premises rest = without(everything, member);
    if (check(rest) != Solver::Possible)
      continue;
    const std::optional<Change> change = smallestChange(member, rest);
    std::string text = (change ? change->text : removal(member)) + " would fit";
    if (change && demands[member].constraint)
      text += ", and so would " + removal(member);
    notes.push_back({demands[member].loc, std::move(text)});
  }
  return notes;
}

/// For a spec with several conflicts. Demands are kept in order, hardware
/// first, while they agree, so none of the changes can be left out.
std::vector<Note> Explainer::jointFix() {
  Premises kept, dropped;
  for (const unsigned demand : everything) {
    if (without(kept, demand) != kept || without(dropped, demand) != dropped)
      continue;
    Premises tried = kept;
    for (const unsigned other : everything)
      if (removedTogether(demand, other))
        tried.push_back(other);
    const Solver::Verdict verdict = check(tried);
    if (verdict == Solver::Unknown)
      return {};
    if (verdict == Solver::Possible)
      kept = std::move(tried);
    else
      dropped.push_back(demand);
  }
  std::vector<Note> notes;
  for (const unsigned demand : dropped) {
    const std::optional<Change> change = smallestChange(demand, kept);
    if (change)
      kept.push_back(solver.add(change->condition));
    notes.push_back(
        {demands[demand].loc,
         (notes.empty() ? "there is more than one conflict; it would fit with "
                        : "together with ") +
             (change ? change->text : removal(demand))});
  }
  return notes;
}

/// What follows "no mapping of NAME". It speaks of the first member.
std::string Explainer::headline(const Premises &conflict) {
  const Demand &first = demands[conflict.front()];
  const std::string stage = "'" + arch.stageName(first.stage) + "'";
  if (first.kind == Demand::Capacity || first.kind == Demand::Axis) {
    Premises rest = without(everything, conflict.front());
    if (check(rest) != Solver::Possible)
      rest = without(conflict, conflict.front());
    const std::optional<Fraction> need = least(first.used, rest);
    const std::string has = describe(first, arch).substr(stage.size());
    if (!need)
      return "fits " + stage + ", which" + has;
    if (first.kind == Demand::Axis)
      return "fits " + stage + ": its loops need " +
             std::to_string(int64_t(need->top)) + ", and it" + has;
    return "fits " + stage + ": its smallest tiles need " +
           formatQuantity(Bytes(double(need->top) / 8)) + ", and it" + has;
  }

  std::vector<std::string> needs;
  for (const llvm::StringRef role : allRoles) {
    const DimMask dims = binding.dimsOf(role.str());
    const auto namesRole = [&](unsigned member) {
      const Constraint *constraint = demands[member].constraint;
      return constraint && llvm::is_contained(rolesOf(*constraint), role);
    };
    if (dims != 0 && llvm::any_of(conflict, namesRole))
      needs.push_back(role.str() + " needs " +
                      std::to_string(binding.sizeOf(dims)));
  }
  return "obeys the constraints" +
         (needs.empty() ? "" : ": " + listWithAnd(needs) + " over all stages");
}

llvm::Error Explainer::run() {
  const std::string &name = binding.problem.name;
  const std::string subject =
      "no mapping of " + (name.empty() ? "this layer" : name) + " ";
  const Solver::Verdict verdict = check(everything);
  const Premises conflict =
      verdict == Solver::Impossible ? shrink(solver.core()) : Premises();
  if (conflict.empty())
    return makeError(
        arch.loc, subject + "onto '" + arch.name + "' was found",
        {{{},
          verdict == Solver::Possible
              ? "the capacities and constraints allow one; try a higher work "
                "limit or a wider mapspace"
              : "finding the cause passed its work limit; try with fewer "
                "constraints"}});

  const Demand &first = demands[conflict.front()];
  const std::string message = subject + headline(conflict);
  std::vector<Note> notes;
  const bool inHeadline =
      first.kind == Demand::Capacity || first.kind == Demand::Axis;
  for (const unsigned member : ArrayRef(conflict).drop_front(inHeadline))
    notes.push_back(
        {demands[member].loc, "because " + describe(demands[member], arch)});
  const std::vector<Note> fixes = singleFixes(conflict);
  llvm::append_range(notes, fixes.empty() ? jointFix() : fixes);
  return makeError(first.loc, message, std::move(notes));
}

llvm::Error explainNoMapping(const Problem &problem, const Accelerator &arch,
                             const Mapspace &mapspace) {
  return Explainer(problem, arch, mapspace).run();
}

} // namespace perf
