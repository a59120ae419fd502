#include "arch-specs/SpecResolver.h"

#include "arch-specs/Resolution.h"
#include "arch-specs/SpecSource.h"
#include "arch-specs/ValueText.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

static constexpr Hertz defaultClock{1e9};
static constexpr Nanometres defaultNode{22};

/// Sets the name and the clock, and returns the node.
static Nanometres readProcess(const SpecEntry &top, Accelerator &arch) {
  const SpecValue *name = top.find("name");
  arch.name = name ? name->text : llvm::sys::path::stem(top.loc.file);
  arch.loc = top.loc;
  Defaults defaults(arch, top, "");
  arch.clock =
      Hertz(defaults.get("clock", {defaultClock.value, "the default"}));
  const Nanometres node(
      defaults.get("technology", {defaultNode.value, "the default"}));
  if (top.find("technology"))
    defaults.record("technology", exactText({node.value, Measure::Length}), "");
  if (defaults.any())
    arch.assumptions.push_back("The spec is taken to have " + defaults.str() +
                               ".");
  const Nanometres nearest = std::clamp(node, finestNode, coarsestNode);
  if (nearest != node)
    arch.assumptions.push_back("The technology model has no figures for " +
                               formatNumber(node.value) + " nm; those for " +
                               formatNumber(nearest.value) + " nm are used.");
  return node;
}

static Error readTables(const SpecEntry &top, PriceList &prices) {
  const SpecValue *tables = top.find("tables");
  if (!tables)
    return Error::success();
  for (const YamlNode &item : llvm::cantFail(tables->node->asList())) {
    Expected<std::string> path = findFile(item);
    if (!path)
      return path.takeError();
    if (Error error = prices.addFile(*path))
      return error;
  }
  return Error::success();
}

/// Names the components of Accelergy's tables that price nothing.
static Error checkAccelergy(Resolution &state) {
  const Accelerator &arch = state.arch;
  std::vector<StringRef> names = {arch.compute.name, arch.vector.name};
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage)
    if (arch.memory(stage))
      names.emplace_back(arch.stageName(stage));
  const ArrayRef<AccelergyComponent> all = state.prices.accelergy().components;
  std::vector<std::string> unused;
  for (const AccelergyComponent &component : all)
    if (llvm::none_of(names, [&](StringRef name) {
          return sameKey(name, component.name);
        }))
      unused.push_back("'" + component.name + "'");
  if (unused.empty())
    return Error::success();
  if (unused.size() == all.size())
    return makeError(all[0].loc, "the spec has no memory or unit named '" +
                                     all[0].name +
                                     "', nor any other of this file; " +
                                     suggest(all[0].name, names));
  state.assume("Accelergy's figures for " + llvm::join(unused, ", ") +
               " are not used: the spec has no memory or unit of that name.");
  return Error::success();
}

static Error sumLeakage(const SpecEntry &top, Resolution &state) {
  Accelerator &arch = state.arch;
  const SpecValue *whole = top.find("leakage");
  Figure sum{0, "the sum over its components"};
  std::vector<std::string> parts;
  for (const Leak &leak : state.leaks) {
    if (whole && leak.given)
      return makeError(leak.given->loc,
                       "the whole chip's 'leakage' covers '" + leak.name +
                           "'; keep one, or add 'unset: leakage' at the top",
                       {{whole->node->loc, "it is given here"}});
    if (whole)
      continue;
    const int64_t instances =
        arch.instances(leak.stage.value_or(arch.stages.size()));
    const Watts all(leak.each.value * double(instances));
    sum.value += all.value;
    parts.push_back("'" + leak.name + "' " + formatQuantity(all) + " (" +
                    leak.each.source + ")");
    arch.derived.push_back({leak.name, "leakage",
                            briefText({leak.each.value, Measure::Power}),
                            leak.each.source, leak.each.extrapolated});
  }
  Defaults defaults(arch, top, "");
  arch.leakage = Watts(defaults.get("leakage", sum));
  if (!parts.empty())
    state.assume("The chip is taken to have " + defaults.str() + ": " +
                 llvm::join(parts, ", ") + ". Nothing else leaks.");
  return Error::success();
}

Expected<Accelerator> resolveSpec(const SpecEntry &top,
                                  ArrayRef<SpecEntry> hierarchy,
                                  const SpecEntry &vector) {
  Accelerator arch;
  const Nanometres node = readProcess(top, arch);
  PriceList prices(node, arch.clock);
  if (Error error = readTables(top, prices))
    return error;
  Resolution state{arch, prices};
  if (Error error = resolveCompute(hierarchy.back(), state))
    return error;
  if (Error error = resolveStages(hierarchy, state))
    return error;
  arch.vector.assumed = !top.find("vector");
  if (Error error = resolveVector(vector, state))
    return error;
  if (Error error = sumLeakage(top, state))
    return error;
  if (Error error = checkAccelergy(state))
    return error;
  if (state.usedModel)
    state.assume("Energy from the technology model is uncertain by a factor of "
                 "2 to 4. It leaves out control, the clock, and wires that "
                 "have no 'hop_energy'.");
  else if (const SpecValue *given = top.find("technology");
           given && given->node->loc.file != hierarchy.back().loc.file)
    state.assume("The spec gives every energy and area, so a new technology "
                 "changes none of them.");
  return arch;
}

} // namespace perf
