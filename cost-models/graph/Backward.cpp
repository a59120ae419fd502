#include "cost-models/graph/Backward.h"

#include "cost-models/graph/Bodies.h"
#include "cost-models/graph/Expand.h"
#include "cost-models/graph/backward/Steps.h"
#include "support/Suggest.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using llvm::ArrayRef;
using llvm::Expected;

namespace perf::graph {

using namespace backward;

/// Keeps a parameter's state below 2^63 elements.
static constexpr int64_t largestParameter = int64_t(1) << 60;

static Expected<std::vector<bool>> findFrozen(const Graph &graph,
                                              ArrayRef<std::string> patterns) {
  std::vector<bool> frozen(graph.tensors.size());
  for (const std::string &text : patterns) {
    Expected<llvm::GlobPattern> pattern = llvm::GlobPattern::create(text);
    if (!pattern)
      return makeError({}, "'" + text + "' is not a pattern of layer names: " +
                               llvm::toString(pattern.takeError()));
    std::vector<llvm::StringRef> names;
    bool found = false;
    for (const GraphOp &op : graph.ops) {
      names.emplace_back(op.name);
      if (!pattern->match(op.name))
        continue;
      found = true;
      for (const unsigned tensor : op.inputs)
        frozen[tensor] = true;
    }
    if (found)
      continue;
    const std::optional<llvm::StringRef> near = closestMatch(text, names);
    return makeError({}, "there is no layer '" + text + "' to freeze",
                     {{{},
                       near ? "did you mean '" + near->str() + "'?"
                            : "--report=FILE.csv lists the layers, and '*' "
                              "stands for any text"}});
  }
  return frozen;
}

static bool isVectorWork(const GraphOp &op) {
  const auto *nest = op.kernel ? std::get_if<LoopNest>(&*op.kernel) : nullptr;
  return nest && !nest->isContraction();
}

static bool varies(const GraphTensor &tensor) {
  return !tensor.keepsType && tensor.elements > 0;
}

static std::vector<bool> findInputs(const Graph &graph) {
  std::vector<bool> inputs(graph.tensors.size());
  for (const auto [index, tensor] : llvm::enumerate(graph.tensors))
    inputs[index] = varies(tensor) && tensor.kind == TensorKind::Activation;
  for (const GraphOp &op : graph.ops)
    for (const unsigned made : op.outputs)
      inputs[made] = false;
  return inputs;
}

/// Adds to `wanted` the trained parameters, and all that depends on either.
static std::vector<bool> findWanted(const Graph &graph,
                                    const std::vector<bool> &frozen,
                                    std::vector<bool> wanted) {
  const auto isWanted = [&](unsigned tensor) -> bool { return wanted[tensor]; };
  const auto spread = [&](const GraphOp &op) {
    // An earlier stage waits for the gradient of what it sent.
    if (op.collective && op.collective->kind == CollectiveKind::SendReceive)
      for (const unsigned read : op.inputs)
        wanted[read] = varies(graph.tensors[read]);
    // Scalars are constants, and so is what only prepares an input or a mask.
    const bool trains = !isVectorWork(op) || llvm::any_of(op.inputs, isWanted);
    for (const unsigned read : op.inputs)
      if (trains && graph.tensors[read].kind == TensorKind::Parameter &&
          graph.tensors[read].elements > 1 && varies(graph.tensors[read]) &&
          !frozen[read])
        wanted[read] = true;
    if (llvm::any_of(op.inputs, isWanted))
      for (const unsigned made : writtenBy(op))
        if (graph.tensors[made].kind != TensorKind::Parameter)
          wanted[made] = varies(graph.tensors[made]);
  };
  for (const Body &body : bodiesOf(graph)) {
    const auto ops =
        ArrayRef(graph.ops).slice(body.first, body.end - body.first);
    llvm::for_each(ops, spread);
    if (body.carry && wanted[body.carry->to] && !wanted[body.carry->from]) {
      wanted[body.carry->from] = true;
      llvm::for_each(ops, spread);
    }
  }
  return wanted;
}

/// A table of layers returns nothing, so what no op goes on to read stands in.
/// Gives whether that was needed.
static bool supplyResults(Graph &graph) {
  if (llvm::any_of(graph.tensors,
                   [](const GraphTensor &tensor) { return tensor.isResult; }))
    return false;
  for (const GraphOp &op : graph.ops) {
    for (const unsigned read : op.inputs)
      graph.tensors[read].isResult = false;
    for (const unsigned made : writtenBy(op))
      graph.tensors[made].isResult =
          graph.tensors[made].kind == TensorKind::Activation;
  }
  return true;
}

/// A result's gradient is one pass over it, as for a squared error or a cross
/// entropy.
static void addLosses(ArrayRef<GraphOp> ops, Tape &tape) {
  for (const GraphOp &op : llvm::reverse(ops)) {
    for (const unsigned made : writtenBy(op)) {
      if (!tape[made].isResult || tape[made].kind != TensorKind::Activation ||
          !tape.wants(made) || tape.isReached(made))
        continue;
      tape.begin(op, OpPhase::Backward, 1);
      // What is sent on gets its gradient from the next stage.
      if (op.collective && op.collective->kind == CollectiveKind::SendReceive) {
        tape.give(made, tape.reserve(made, tape[made].elements),
                  tape[made].elements);
        continue;
      }
      const Operand all{made, along(0, 1)};
      tape.giveNest("grad_loss", {{"D0", tape[made].elements}}, all, all,
                    {.simple = 2});
    }
  }
}

/// Names the layers whose parameters no gradient reaches; none if all have one.
static std::optional<std::string> describeUnreached(ArrayRef<GraphOp> ops,
                                                    const Tape &tape) {
  std::vector<std::string> names;
  for (const GraphOp &op : ops)
    if (llvm::any_of(op.inputs, [&](unsigned read) {
          return tape[read].kind == TensorKind::Parameter && tape.wants(read) &&
                 !tape.isReached(read);
        }))
      names.emplace_back(op.name);
  if (names.empty())
    return std::nullopt;
  return "No gradient reaches " + firstFew(names) +
         ": no result depends on them, except through indices or masks.";
}

static std::vector<std::string> describe(const Graph &graph,
                                         const BackwardOptions &options) {
  static constexpr const char *updates[] = {
      "no optimizer step", "a step of SGD", "a step of SGD with momentum",
      "a step of Adam"};
  const auto anyOp = [&](auto test) { return llvm::any_of(graph.ops, test); };
  const auto anyGradient = [&](auto test) {
    return llvm::any_of(graph.tensors, [&](const GraphTensor &tensor) {
      return tensor.role == TensorRole::Gradient && test(tensor.type);
    });
  };
  std::vector<std::string> list = {
      std::string("The run is a training step: the forward pass as it is "
                  "written, the backward pass, and ") +
      updates[unsigned(options.optimizer)] +
      ". The loss is one pass over each result."};
  if (options.optimizer != Optimizer::None && options.masterWeights &&
      anyGradient([](ElementType type) { return type.bits <= 16; }))
    list.emplace_back("Parameters of 16 bits or fewer are updated in f32 "
                      "master copies, with f32 moments.");
  if (anyGradient(
          [](ElementType type) { return type.kind == ElementType::Integer; }))
    list.emplace_back("Integer tensors have gradients of their own type.");
  if (options.accumulate)
    list.emplace_back("Gradients are added to those of earlier steps.");
  const bool replays = anyOp([](const GraphOp &op) {
    const auto *attention =
        op.kernel ? std::get_if<Attention>(&*op.kernel) : nullptr;
    return (op.phase == OpPhase::Recompute && op.kernel) ||
           (attention && attention->backward);
  });
  if (options.recompute == Recompute::None)
    list.emplace_back(
        "Every activation that a gradient needs is saved, attention's scores "
        "included; recompute=selective or recompute=full saves fewer.");
  else if (!replays)
    list.emplace_back("There is nothing to recompute, so every activation "
                      "that a gradient needs is saved.");
  else if (options.recompute == Recompute::Selective)
    list.emplace_back("Attention's scores are computed again, not saved.");
  else
    list.emplace_back("Each layer's input is saved, and the layer runs again "
                      "before its gradient.");
  return list;
}

Expected<TrainingStep> addBackward(Graph graph,
                                   const BackwardOptions &options) {
  for (GraphOp &op : graph.ops) {
    const auto *attention =
        op.kernel ? std::get_if<Attention>(&*op.kernel) : nullptr;
    if (op.phase != OpPhase::Forward || (attention && attention->backward))
      return makeError(op.loc, op.name + " is part of a backward pass already",
                       {{{}, "give perf-backward a forward pass alone"}});
    op.fusion = {};
  }
  for (GraphTensor &tensor : graph.tensors) {
    if (tensor.kind == TensorKind::Parameter &&
        tensor.elements > largestParameter)
      return makeError({}, "a parameter of over 2^60 elements is too large "
                           "to train");
    tensor.role = TensorRole::Plain;
  }
  Expected<std::vector<bool>> frozen = findFrozen(graph, options.frozen);
  if (!frozen)
    return frozen.takeError();
  if (options.recompute == Recompute::None)
    if (llvm::Error error = expandAttention(std::move(graph)).moveInto(graph))
      return error;
  frozen->resize(graph.tensors.size());
  const bool hadNoResults = supplyResults(graph);

  const std::vector<bool> inputs = options.inputGradients
                                       ? findInputs(graph)
                                       : std::vector<bool>(frozen->size());
  std::vector<bool> wanted = findWanted(graph, *frozen, inputs);
  const Replays replays = planReplays(graph, wanted, options.recompute);
  const std::vector<GraphOp> forward = graph.ops;
  Tape tape(graph, std::move(wanted), options.accumulate);
  addLosses(forward, tape);
  if (llvm::none_of(forward, [&](const GraphOp &op) {
        return llvm::any_of(
            writtenBy(op), [&](unsigned made) { return tape.isReached(made); });
      }))
    return makeError(
        {}, "nothing can be trained: no result depends on a trained parameter",
        {{{},
          "mark the weights, as in --kind arg1=parameter, freeze fewer layers, "
          "or give perf-backward the option input-gradients"}});

  const auto isLive = [&](size_t index) {
    return llvm::any_of(writtenBy(forward[index]),
                        [&](unsigned made) { return tape.isReached(made); }) &&
           llvm::any_of(forward[index].inputs,
                        [&](unsigned read) { return tape.wants(read); });
  };
  const auto makesWanted = [&](size_t index) {
    return llvm::any_of(forward[index].outputs,
                        [&](unsigned made) { return tape.wants(made); });
  };
  for (size_t index = forward.size(); index-- > 0;) {
    if (const auto found = replays.find(index);
        found != replays.end() && llvm::any_of(found->second, makesWanted))
      for (const size_t again : found->second)
        tape.recompute(forward[again]);
    if (isLive(index))
      differentiate(forward[index], tape);
  }
  for (const auto [tensor, isInput] : llvm::enumerate(inputs)) {
    if (!isInput || !tape.isReached(tensor))
      continue;
    const unsigned gradient = tape.gradientOf(tensor);
    graph.tensors[gradient].isResult = true;
  }
  addOptimizer(graph, options);
  std::vector<std::string> assumptions = describe(graph, options);
  if (hadNoResults)
    assumptions.emplace_back(
        "The workload returns nothing, so each tensor that no op reads is a "
        "result. Layers that are not connected need input-gradients to pass "
        "gradients back.");
  if (std::optional<std::string> unreached = describeUnreached(forward, tape))
    assumptions.push_back(std::move(*unreached));
  return TrainingStep{std::move(graph), std::move(assumptions)};
}

} // namespace perf::graph
