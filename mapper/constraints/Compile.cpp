// A condition on one stage's tile, one array's bounds or one loop goes straight
// into a space. Any other is split into cases, and Z3 drops those that no
// mapping can take.

#include "mapper/AllowedSpace.h"
#include "mapper/constraints/Binding.h"
#include "mapper/constraints/Solver.h"
#include "support/Divisors.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using llvm::ArrayRef;

namespace perf {

using namespace constraints;

/// The most cases that are tried, whether or not they yield a space.
static constexpr unsigned maxCases = 16 * maxAllowedSpaces;
/// In Z3's resource units. Past it, cases are kept without being checked.
static constexpr unsigned solverEffort = 1'000'000;

namespace {
/// What one entry of `StageRules` can test: a stage and the dimension of a
/// memory's loop, or `maxDims` for all that `accepts` sees.
using Site = std::pair<unsigned, unsigned>;

struct Pending {
  Formula condition;
  const Constraint *origin;
};

/// A space in the making.
struct Draft {
  AllowedSpace space;
  /// For each stage, what `accepts` will test.
  std::vector<std::vector<Formula>> tests;
  /// The conditions that need a split.
  std::vector<Pending> pending;
  /// The cases that were taken on the way here.
  std::vector<Solver::Premise> path;
};

class Compiler {
public:
  Compiler(const Problem &problem, const Accelerator &arch,
           ArrayRef<int64_t> sizes)
      : binding{problem, arch}, arch(arch), sizes(sizes) {}

  llvm::Expected<std::vector<AllowedSpace>> run();

private:
  Formula bind(const Constraint &constraint) const;
  Site siteOf(Variable variable) const;
  std::optional<Site> onlySite(const Formula &condition) const;
  std::vector<int64_t> valuesOf(Variable variable, const Draft &draft) const;
  bool impose(const Constraint &constraint, Draft &draft) const;
  bool impose(Formula condition, const Constraint *origin, Draft &draft) const;
  bool fixedBoundsDivide(const AllowedSpace &space) const;
  std::vector<Formula> casesOf(const Formula &condition,
                               const Draft &draft) const;
  std::vector<Formula> orderCases(AllowedSpace &space) const;
  bool isWorthSolving(const Draft &draft) const;
  void startSolver(Draft &draft);
  bool expand(Draft draft);

  const Binding binding;
  const Accelerator &arch;
  const ArrayRef<int64_t> sizes;
  std::optional<Solver> solver;
  std::vector<AllowedSpace> spaces;
  unsigned casesTried = 0;
  /// The constraint that was split last.
  const Constraint *blamed = nullptr;
};
} // namespace

Formula Compiler::bind(const Constraint &constraint) const {
  Formula condition = binding.bind(constraint);
  const auto *rule = std::get_if<BoundRule>(&constraint.rule);
  if (rule && !rule->bound)
    for (const unsigned dim : members(binding.dimsOf(rule->dim)))
      condition = substitute(condition, {Variable::Total, 0, dim}, sizes[dim]);
  return condition;
}

Site Compiler::siteOf(Variable variable) const {
  const bool inTime =
      variable.kind == Variable::Loop && arch.memory(variable.stage);
  return {variable.stage, inTime ? variable.index : maxDims};
}

std::optional<Site> Compiler::onlySite(const Formula &condition) const {
  const std::vector<Variable> variables = variablesOf(condition);
  const Site site = siteOf(variables.front());
  const auto elsewhere = [&](Variable other) { return siteOf(other) != site; };
  if (hasOrder(condition) || llvm::any_of(variables, elsewhere))
    return std::nullopt;
  return site;
}

std::vector<int64_t> Compiler::valuesOf(Variable variable,
                                        const Draft &draft) const {
  const std::vector<int64_t> &bounds =
      draft.space[variable.stage].bounds[variable.index];
  if (variable.kind == Variable::Loop && !bounds.empty())
    return bounds;
  std::vector<int64_t> values = divisorsOf(sizes[variable.index]);
  if (const Array *array = arch.array(variable.stage))
    llvm::erase_if(values, [&](int64_t value) {
      return value > std::max(array->shape[0], array->shape[1]);
    });
  return values;
}

/// Returns false if `draft` is seen to allow nothing.
bool Compiler::impose(Formula condition, const Constraint *origin,
                      Draft &draft) const {
  if (condition.kind == Formula::All)
    return llvm::all_of(condition.operands, [&](Formula &part) {
      return impose(std::move(part), origin, draft);
    });
  if (condition.isFalse())
    return false;
  if (condition.kind == Formula::Inside) {
    const Variable inner = condition.operands[0].variable;
    const Variable outer = condition.operands[1].variable;
    draft.space[inner.stage].inside[outer.index] |= 1U << inner.index;
    return true;
  }
  const std::vector<Variable> variables = variablesOf(condition);
  if (const Variable loop = variables.front();
      variables.size() == 1 && loop.kind == Variable::Loop) {
    std::vector<int64_t> bounds = valuesOf(loop, draft);
    llvm::erase_if(bounds, [&](int64_t bound) {
      return evaluate(condition, [&](Variable) { return bound; }).top == 0;
    });
    return !(draft.space[loop.stage].bounds[loop.index] = std::move(bounds))
                .empty();
  }
  if (const std::optional<Site> site = onlySite(condition))
    draft.tests[site->first].push_back(std::move(condition));
  else
    draft.pending.push_back({std::move(condition), origin});
  return true;
}

bool Compiler::impose(const Constraint &constraint, Draft &draft) const {
  const unsigned stage = constraint.stage;
  StageRules &rules = draft.space[stage];
  if (const auto *rule = std::get_if<AxisRule>(&constraint.rule)) {
    rules.axisDims[rule->axis] &= binding.dimsOf(rule->dims);
    return true;
  }
  if (const auto *rule = std::get_if<KeepRule>(&constraint.rule)) {
    (rule->keep ? rules.mustKeep : rules.mustBypass) |= maskOf(rule->slot);
    return (rules.mustKeep & rules.mustBypass) == 0 &&
           (rule->keep ? contains(arch.memory(stage)->holds, rule->slot)
                       : stage != arch.home(rule->slot));
  }
  return impose(bind(constraint), &constraint, draft);
}

bool Compiler::fixedBoundsDivide(const AllowedSpace &space) const {
  for (unsigned dim = 0; dim < sizes.size(); ++dim) {
    int64_t rest = sizes[dim];
    bool allFixed = true;
    for (const StageRules &rules : space) {
      if (rules.bounds[dim].size() != 1)
        allFixed = false;
      else if (rest % rules.bounds[dim].front() == 0)
        rest /= rules.bounds[dim].front();
      else
        return false;
    }
    if (allFixed && rest != 1)
      return false;
  }
  return true;
}

/// Simpler conditions, one of which holds just when `condition` does.
std::vector<Formula> Compiler::casesOf(const Formula &condition,
                                       const Draft &draft) const {
  std::vector<Formula> cases;
  if (condition.kind == Formula::Any) {
    std::map<Site, std::vector<Formula>> bySite;
    for (const Formula &part : condition.operands)
      if (const std::optional<Site> site = onlySite(part))
        bySite[*site].push_back(part);
      else
        cases.push_back(part);
    for (auto &[site, parts] : bySite)
      cases.push_back(anyOf(std::move(parts)));
    return cases;
  }

  // The site with the most combinations is left to test the comparison, once
  // the variables of the others have been given values.
  const std::vector<Variable> variables = variablesOf(condition);
  std::map<Site, double> combinations;
  for (const Variable variable : variables)
    combinations.try_emplace(siteOf(variable), 1).first->second *=
        double(valuesOf(variable, draft).size());
  const Site tester =
      llvm::max_element(combinations, llvm::less_second())->first;
  const Variable pinned = *llvm::find_if(
      variables, [&](Variable other) { return siteOf(other) != tester; });
  for (const int64_t value : valuesOf(pinned, draft))
    cases.push_back(
        allOf({equals(choice(pinned.kind, pinned.stage, pinned.index), value),
               substitute(condition, pinned, value)}));
  return cases;
}

/// With A inside B and B inside C, A is bound to be inside C only if B has a
/// loop. Returns those two cases for the first such B, or none if the order is
/// transitive. Loops that are fixed at 1 leave the order first.
std::vector<Formula> Compiler::orderCases(AllowedSpace &space) const {
  for (unsigned stage = 0; stage < space.size(); ++stage) {
    std::array<DimMask, maxDims> &within = space[stage].inside;
    for (unsigned dim = 0; dim < sizes.size(); ++dim) {
      if (!llvm::equal(space[stage].bounds[dim], std::array{1}))
        continue;
      within[dim] = 0;
      for (DimMask &dims : within)
        dims &= ~(1U << dim);
    }
    for (unsigned outer = 0; outer < sizes.size(); ++outer)
      for (const unsigned middle : members(within[outer]))
        if (const DimMask loose = within[middle] & ~within[outer]) {
          const Formula absent =
              equals(choice(Variable::Loop, stage, middle), 1);
          return {absent, allOf({negate(absent),
                                 inside(stage, members(loose)[0], outer)})};
        }
  }
  return {};
}

/// To start Z3 takes longer than to search the few cases of one plain `or`.
bool Compiler::isWorthSolving(const Draft &draft) const {
  constexpr unsigned fewCases = 4;
  if (draft.pending.size() != 1)
    return !draft.pending.empty();
  const Formula &condition = draft.pending.front().condition;
  return condition.kind != Formula::Any ||
         condition.operands.size() > fewCases ||
         llvm::any_of(condition.operands, [&](const Formula &part) {
           return part.kind != Formula::Inside && !onlySite(part);
         });
}

/// Z3 is told only about the dimensions that `draft` will be split on. That
/// keeps it quick, and can only make it keep a case that it might have dropped.
void Compiler::startSolver(Draft &draft) {
  DimMask dims = 0;
  for (const Pending &pending : draft.pending)
    for (const Variable variable : variablesOf(pending.condition))
      dims |= 1U << variable.index;

  std::vector<Formula> known;
  const auto tell = [&](const Formula &condition) {
    if (llvm::all_of(variablesOf(condition), [&](Variable variable) {
          return variable.kind != Variable::Keeps &&
                 (dims >> variable.index & 1) != 0;
        }))
      known.push_back(condition);
  };
  for (const Constraint &constraint : arch.constraints) {
    const Formula condition = bind(constraint);
    if (condition.kind == Formula::All)
      llvm::for_each(condition.operands, tell);
    else
      tell(condition);
  }
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage)
    if (const Array *array = arch.array(stage))
      for (const unsigned axis : {0U, 1U})
        known.push_back(atMost(binding.spread(stage, axis, dims),
                               number(array->shape[axis])));

  std::vector<std::vector<int64_t>> onlySizes;
  for (const int64_t size : sizes)
    onlySizes.push_back({size});
  solver.emplace(arch, std::move(onlySizes), solverEffort);
  draft.path.push_back(solver->add(allOf(std::move(known))));
}

/// Adds the spaces that `draft` splits into. Returns false past a limit.
bool Compiler::expand(Draft draft) {
  if (!fixedBoundsDivide(draft.space))
    return true;
  const bool solve = !draft.pending.empty();
  std::vector<Formula> cases;
  if (solve) {
    blamed = draft.pending.back().origin;
    cases = casesOf(draft.pending.back().condition, draft);
    draft.pending.pop_back();
  } else {
    cases = orderCases(draft.space);
  }

  if (cases.empty()) {
    for (auto [rules, tests] : llvm::zip(draft.space, draft.tests))
      if (!tests.empty())
        rules.accepts = [test = allOf(tests)](ArrayRef<int64_t> values) {
          return evaluate(test, [&](Variable variable) {
                   return values[variable.index];
                 }).top != 0;
        };
    spaces.push_back(std::move(draft.space));
    return spaces.size() <= maxAllowedSpaces;
  }

  const Constraint *origin = blamed;
  for (const Formula &condition : cases) {
    if (++casesTried > maxCases)
      return false;
    Draft branch = draft;
    if (!impose(condition, origin, branch))
      continue;
    if (solve && solver) {
      branch.path.push_back(solver->add(condition));
      if (solver->check(branch.path) == Solver::Impossible)
        continue;
    }
    if (!expand(std::move(branch)))
      return false;
  }
  return true;
}

llvm::Expected<std::vector<AllowedSpace>> Compiler::run() {
  Draft draft;
  draft.space.resize(arch.stages.size());
  draft.tests.resize(arch.stages.size());
  for (const Constraint &constraint : arch.constraints)
    if (!impose(constraint, draft))
      return std::move(spaces);
  if (isWorthSolving(draft))
    startSolver(draft);
  if (expand(std::move(draft)))
    return std::move(spaces);
  return makeError(
      blamed ? blamed->loc : arch.constraints.back().loc,
      "the constraints split the mappings of " + binding.problem.name +
          " into more than " + llvm::Twine(maxAllowedSpaces) + " cases",
      {{{},
        "each 'or' or comparison that joins several stages or loops "
        "multiplies the cases; use fewer, or fix some of their bounds"}});
}

llvm::Expected<std::vector<AllowedSpace>>
compileConstraints(const Problem &problem, const Accelerator &arch,
                   ArrayRef<int64_t> sizes) {
  return Compiler(problem, arch, sizes).run();
}

} // namespace perf
