#include "test/unit/constraints/Twin.h"

#include "arch-specs/SpecReader.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace perf::twin {

Problem matmul(int64_t k, int64_t c, int64_t p) {
  Problem problem{"fc", {{"k", k, "K"}, {"c", c, "C"}, {"p", p, "P"}}};
  problem.index[InputSlot] = {{{2, 1}}, {{1, 1}}};
  problem.index[WeightSlot] = {{{0, 1}}, {{1, 1}}};
  problem.index[OutputSlot] = {{{2, 1}}, {{0, 1}}};
  return problem;
}

static void addWindow(Problem &problem, const char *role, int64_t side,
                      const char *filterRole, int64_t filter, int64_t stride) {
  const unsigned dim = problem.dims.size();
  problem.dims.push_back({role, side, role});
  problem.dims.push_back({filterRole, filter, filterRole});
  problem.index[InputSlot].push_back({{dim, stride}, {dim + 1, 1}});
  problem.index[WeightSlot].push_back({{dim + 1, 1}});
  problem.index[OutputSlot].push_back({{dim, 1}});
}

static Problem channels(int64_t k, int64_t c) {
  Problem problem{"conv1", {{"k", k, "K"}, {"c", c, "C"}}};
  problem.index[InputSlot].push_back({{1, 1}});
  problem.index[WeightSlot] = {{{0, 1}}, {{1, 1}}};
  problem.index[OutputSlot].push_back({{0, 1}});
  return problem;
}

Problem conv(int64_t k, int64_t c, int64_t side, int64_t filter,
             int64_t stride) {
  Problem problem = channels(k, c);
  addWindow(problem, "P", side, "R", filter, stride);
  addWindow(problem, "Q", side, "S", filter, stride);
  return problem;
}

Problem tinyConv() {
  Problem problem = channels(4, 2);
  addWindow(problem, "P", 3, "R", 2, 2);
  return problem;
}

std::vector<int64_t> sizesOf(const Problem &problem) {
  std::vector<int64_t> sizes;
  sizes.reserve(problem.dims.size());
  for (const Dim &dim : problem.dims)
    sizes.push_back(dim.size);
  return sizes;
}

std::string specWith(llvm::StringRef constraints) {
  std::string text = R"(format: 1
name: npu
clock: 1 GHz
technology: 22 nm
hierarchy:
  - {memory: dram, kind: lpddr4, size: 8 GiB}
  - {memory: buffer, size: 512 KiB, bandwidth: 64 B/cycle}
  - {array: pes, shape: [16, 16]}
  - {memory: registers, size: 64 B, holds: [weight]}
  - {compute: mac, type: i8}
constraints:
)";
  while (!constraints.empty()) {
    const auto [line, rest] = constraints.split('\n');
    text += "  " + line.str() + "\n";
    constraints = rest;
  }
  return text;
}

Accelerator npu(llvm::StringRef constraints,
                llvm::ArrayRef<std::string> overrides) {
  return llvm::ExitOnError()(
      parseAccelerator(specWith(constraints), "npu.yaml", overrides));
}

static std::string pick(std::mt19937 &random,
                        llvm::ArrayRef<const char *> choices) {
  return choices[random() % choices.size()];
}

static std::string randomTerm(std::mt19937 &random) {
  std::string term = pick(random, {"buffer.tile.", "registers.tile.",
                                   "pes.loop.", "buffer.loop.", "dram.loop."});
  return term + pick(random, {"K", "K", "C", "P", "R"});
}

static std::string randomCondition(std::mt19937 &random, unsigned depth) {
  const std::string a = randomTerm(random), b = randomTerm(random);
  const std::string is =
      pick(random, {" < ", " <= ", " == ", " != ", " >= ", " > "});
  const std::string count = std::to_string(1 + random() % 4);
  switch (random() % (depth == 0 ? 8 : 13)) {
  case 0:
    return a + is + b;
  case 1:
    return a + pick(random, {" * ", " + ", " - ", " % "}).append(b) + is +
           count;
  case 2:
    return "pes.utilization" + is + pick(random, {"0.25", "0.5", "0.7"});
  case 3:
    return pick(random, {"buffer.tile.input", "registers.tile.weight"}) + is +
           count + " * 2";
  case 4:
  case 5:
    return pick(random, {"buffer.loop.K inside buffer.loop.C",
                         "buffer.loop.C inside buffer.loop.P",
                         "buffer.loop.K outside buffer.loop.P",
                         "buffer.loop.P inside buffer.loop.R",
                         "dram.loop.R inside dram.loop.K"});
  case 6:
  case 7:
    return a + is + count;
  case 8:
    return "not " + randomCondition(random, depth - 1);
  default:
    std::string text = "(" + randomCondition(random, depth - 1);
    text += pick(random, {" or ", " or ", " and "});
    return text + randomCondition(random, depth - 1) + ")";
  }
}

std::string randomConstraints(std::mt19937 &random, unsigned density) {
  const auto chance = [&] { return random() % 10 < density; };
  const auto roles = [&] {
    return pick(random, {"[K]", "[C, K]", "[P, R]", "[R, C, P]", "[P, K]"});
  };
  std::string text;
  for (const std::string stage : {"dram", "buffer", "pes", "registers"}) {
    text += stage + ": {bounds: {";
    for (const char *role : {"K", "C", "P", "R"})
      if (random() % 100 < density * density)
        text += role + pick(random, {": 1,", ": 1,", ": 2,", ": all,"}) + " ";
    text += "}";
    if (chance())
      text += (stage == "pes" ? ", x: " : ", innermost: ") + roles();
    if (stage == "pes" && chance())
      text += ", y: " + roles();
    if (stage == "buffer" && chance())
      text += pick(random, {", keep: [input, output]", ", keep: [weight]",
                            ", keep: [output], bypass: [weight]"});
    text += "}\n";
  }
  if (chance())
    text += "dataflow: " +
            pick(random, {"weight-stationary", "output-stationary",
                          "input-stationary", "row-stationary"}) +
            "\n";
  text += "require:\n";
  for (unsigned count = 1 + random() % 2; count > 0; --count)
    text += "- " + randomCondition(random, 2) + "\n";
  return text;
}

bool anyLoopNest(const Problem &problem, const Accelerator &arch,
                 llvm::function_ref<bool(Mapping &)> visit) {
  Mapping mapping;
  mapping.stages.resize(arch.stages.size());
  // Gives `left` of `dim` to the stages from `stage` inward.
  const auto place = [&](const auto &self, unsigned dim, unsigned stage,
                         int64_t left) -> bool {
    if (stage == arch.stages.size()) {
      if (left != 1)
        return false;
      return dim + 1 == problem.dims.size()
                 ? visit(mapping)
                 : self(self, dim + 1, 0, problem.dims[dim + 1].size);
    }
    if (self(self, dim, stage + 1, left))
      return true;
    auto &loops = mapping.stages[stage].loops;
    const bool inSpace = arch.array(stage) != nullptr;
    for (int64_t bound = 2; bound <= left; ++bound)
      for (unsigned where = 0;
           left % bound == 0 && where < (inSpace ? 2 : loops.size() + 1);
           ++where) {
        const unsigned position = inSpace ? 0 : where;
        loops.insert(loops.begin() + position,
                     {dim, bound, inSpace ? where : 0});
        const bool found = self(self, dim, stage + 1, left / bound);
        loops.erase(loops.begin() + position);
        if (found)
          return true;
      }
    return false;
  };
  return place(place, 0, 0, problem.dims[0].size);
}

int64_t boundOf(const Mapping &mapping, unsigned stage, unsigned dim) {
  int64_t bound = 1;
  for (const Loop &loop : mapping.stages[stage].loops)
    if (loop.dim == dim)
      bound *= loop.bound;
  return bound;
}

int64_t extentOf(const Mapping &mapping, unsigned stage, unsigned dim) {
  int64_t extent = 1;
  for (; stage < mapping.stages.size(); ++stage)
    extent *= boundOf(mapping, stage, dim);
  return extent;
}

bool liesInside(const Mapping &mapping, unsigned stage, unsigned inner,
                unsigned outer) {
  bool passedInner = false;
  for (const Loop &loop : mapping.stages[stage].loops) {
    if (loop.bound > 1 && loop.dim == outer && passedInner)
      return false;
    passedInner |= loop.bound > 1 && loop.dim == inner;
  }
  return true;
}

static int64_t elementsOf(const Problem &problem, const Mapping &mapping,
                          unsigned stage, Slot slot) {
  int64_t elements = 1;
  for (const IndexExpr &rank : problem.index[slot]) {
    int64_t extent = 1;
    for (const IndexTerm &term : rank)
      extent += term.coefficient * (extentOf(mapping, stage, term.dim) - 1);
    elements *= extent;
  }
  return elements;
}

/// `maxDims`, which no loop has, if the layer lacks the role.
static unsigned dimOf(const Problem &problem, const std::string &role) {
  for (unsigned dim = 0; dim < problem.dims.size(); ++dim)
    if (problem.dims[dim].role == role && problem.dims[dim].size > 1)
      return dim;
  return maxDims;
}

/// Knows only rules that name some role that the layer has. Others have size 1.
static double valueOf(const Problem &problem, const Accelerator &arch,
                      const Mapping &mapping, const Expression &node) {
  const auto part = [&](unsigned index) {
    return valueOf(problem, arch, mapping, node.operands[index]);
  };
  const unsigned dim = dimOf(problem, node.role);
  switch (node.kind) {
  case Expression::Number:
    return double(node.numerator) / double(node.denominator);
  case Expression::LayerSize:
    return dim == maxDims ? 1 : double(problem.dims[dim].size);
  case Expression::Tile:
    return double(extentOf(mapping, node.stage, dim));
  case Expression::TensorTile:
    return double(elementsOf(problem, mapping, node.stage, node.slot));
  case Expression::Loop:
    return double(boundOf(mapping, node.stage, dim));
  case Expression::Utilization: {
    double used = 1;
    for (const Loop &loop : mapping.stages[node.stage].loops)
      used *= double(loop.bound);
    const auto [x, y] = arch.array(node.stage)->shape;
    return used / double(x * y);
  }
  case Expression::Add:
    return part(0) + part(1);
  case Expression::Subtract:
    return part(0) - part(1);
  case Expression::Multiply:
    return part(0) * part(1);
  case Expression::Modulo:
    return std::fmod(part(0), part(1));
  case Expression::Less:
    return part(0) < part(1);
  case Expression::LessEqual:
    return part(0) <= part(1);
  case Expression::Equal:
    return part(0) == part(1);
  case Expression::NotEqual:
    return part(0) != part(1);
  case Expression::Inside:
    return liesInside(mapping, node.operands[0].stage,
                      dimOf(problem, node.operands[0].role),
                      dimOf(problem, node.operands[1].role));
  case Expression::And:
    return part(0) != 0 && part(1) != 0;
  case Expression::Or:
    return part(0) != 0 || part(1) != 0;
  case Expression::Not:
    break;
  }
  return part(0) == 0;
}

bool obeys(const Problem &problem, const Accelerator &arch,
           const Mapping &mapping, const Constraint &constraint) {
  const StageMapping &stage = mapping.stages[constraint.stage];
  if (const auto *rule = std::get_if<KeepRule>(&constraint.rule))
    return contains(stage.keep, rule->slot) == rule->keep;
  if (const auto *rule = std::get_if<BoundRule>(&constraint.rule)) {
    const unsigned dim = dimOf(problem, rule->dim);
    return dim == maxDims ||
           boundOf(mapping, constraint.stage, dim) ==
               rule->bound.value_or(extentOf(mapping, 0, dim));
  }
  if (const auto *rule = std::get_if<AxisRule>(&constraint.rule))
    return llvm::all_of(stage.loops, [&](const Loop &loop) {
      return loop.bound == 1 || loop.axis != rule->axis ||
             llvm::is_contained(rule->dims, problem.dims[loop.dim].role);
    });
  if (const auto *rule = std::get_if<OrderRule>(&constraint.rule)) {
    size_t reached = 0;
    for (const Loop &loop : llvm::reverse(stage.loops)) {
      size_t rank = llvm::find(rule->dims, problem.dims[loop.dim].role) -
                    rule->dims.begin();
      if (rule->anyOrder && rank < rule->dims.size())
        rank = 0;
      if (loop.bound > 1 && rank < std::exchange(reached, rank))
        return false;
    }
    return true;
  }
  return valueOf(problem, arch, mapping,
                 std::get<RequireRule>(constraint.rule).condition) != 0;
}

bool fitsArrays(const Accelerator &arch, const Mapping &mapping) {
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage)
    if (const Array *array = arch.array(stage)) {
      std::array<int64_t, 2> used = {1, 1};
      for (const Loop &loop : mapping.stages[stage].loops)
        used[loop.axis] *= loop.bound;
      if (used[0] > array->shape[0] || used[1] > array->shape[1])
        return false;
    }
  return true;
}

/// Keeps in memory `stage` only what it must, and says whether that fits.
static bool keepLeast(const Problem &problem, const Accelerator &arch,
                      unsigned stage, Mapping &mapping) {
  const Memory &memory = *arch.memory(stage);
  SlotMask keep = stage == 0 || memory.dedicated ? memory.holds : 0;
  for (const Constraint &constraint : arch.constraints)
    if (const auto *rule = std::get_if<KeepRule>(&constraint.rule);
        rule && constraint.stage == stage)
      keep =
          rule->keep ? keep | maskOf(rule->slot) : keep & ~maskOf(rule->slot);
  mapping.stages[stage].keep = keep;
  int64_t bits = 0;
  for (const Slot slot : allSlots)
    if (contains(keep, slot))
      bits += elementsOf(problem, mapping, stage, slot) * problem.bits[slot] *
              (memory.buffering == Buffering::Double ? 2 : 1);
  return stage == 0 || bits <= memory.capacityBits.value_or(bits);
}

bool hasMapping(const Problem &problem, const Accelerator &arch) {
  return anyLoopNest(problem, arch, [&](Mapping &mapping) {
    if (!fitsArrays(arch, mapping))
      return false;
    for (unsigned stage = 0; stage < arch.stages.size(); ++stage)
      if (arch.memory(stage) && !keepLeast(problem, arch, stage, mapping))
        return false;
    return llvm::all_of(arch.constraints, [&](const Constraint &constraint) {
      return obeys(problem, arch, mapping, constraint);
    });
  });
}

} // namespace perf::twin
