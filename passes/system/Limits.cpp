// The sentences. They are made from the report, so that the two agree.

#include "passes/system/Limits.h"

#include "passes/reports/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::systems {

double numberAt(const Outcome &outcome, StringRef path) {
  const json::Object *object = &outcome.report;
  for (; object && path.contains('.'); path = path.split('.').second)
    object = object->getObject(path.split('.').first);
  return object ? object->getNumber(path).value_or(NAN) : NAN;
}

static std::string timeText(Seconds time) {
  return figureText(time.value, Figure::Time);
}

static void addShortfall(const Outcome &outcome, Bottlenecks &found) {
  std::string text = formatv(
      "It does not fit: a device needs {0}, which is {1} more than it holds.",
      formatQuantity(outcome.peakMemory), formatQuantity(outcome.shortfall));
  if (!outcome.remedy->assignments.empty())
    text += " It fits with --set " +
            llvm::join(outcome.remedy->assignments, " --set ") + ".";
  found.sentences.push_back(std::move(text));
}

/// Of the report's kernels, of which all but the optimizer's run `passes`
/// times.
static std::vector<BoundGroup> boundsOf(const Outcome &outcome, double passes) {
  std::vector<OpTime> ops;
  if (const json::Array *list = outcome.report.getArray("ops"))
    for (const json::Value &value : *list) {
      const json::Object &op = *value.getAsObject();
      if (const json::Object *details = op.getObject("details");
          details && details->get("collective"))
        continue;
      const auto number = [&](StringRef key) {
        return op.getNumber(key).value_or(0);
      };
      const double runs =
          number("count") * (op.getString("phase") == "optimizer" ? 1 : passes);
      ops.push_back({*op.getString("name"), *op.getString("bound_by"),
                     Seconds(number("latency_s") * runs),
                     number("utilization")});
    }
  return groupByBound(ops);
}

static Seconds timeOf(llvm::ArrayRef<BoundGroup> groups) {
  Seconds sum;
  for (const BoundGroup &group : groups)
    sum += group.time;
  return sum;
}

/// "compute 80%, bubble 20%".
static std::string sharesOf(const Bottlenecks &found, Seconds whole) {
  Row parts;
  for (const TimePart &part : found.time)
    parts.push_back(part.name + " " + percent(part.time.value, whole.value));
  return llvm::join(parts, ", ");
}

static void addTrainingMemory(const json::Object &train, Bottlenecks &found) {
  const json::Array &stages = *train.getArray("stages");
  const auto bytes = [](const json::Value &stage, const std::string &kind) {
    return stage.getAsObject()->getNumber(kind + "_bytes").value_or(0);
  };
  const auto fullest =
      llvm::max_element(stages, [&](const auto &a, const auto &b) {
        return bytes(a, "peak_memory") < bytes(b, "peak_memory");
      });
  if (fullest == stages.end())
    return;
  const Row kinds = {"weights", "gradients", "optimizer", "activations",
                     "workspace"};
  const std::string &largest =
      *llvm::max_element(kinds, [&](const auto &a, const auto &b) {
        return bytes(*fullest, a) < bytes(*fullest, b);
      });
  const double peak = bytes(*fullest, "peak_memory");
  found.sentences.push_back(
      formatv("The fullest device{0} needs {1}, of which {2} is for the {3}.",
              stages.size() > 1
                  ? formatv(", in stage {0},", fullest - stages.begin()).str()
                  : "",
              formatQuantity(Bytes(peak)),
              percent(bytes(*fullest, largest), peak), largest));
}

static void addTraining(const Outcome &outcome, Bottlenecks &found) {
  constexpr double leastShare = 0.05;
  const json::Object &train = *outcome.report.getObject("train");
  const auto number = [&](const std::string &key) {
    return numberAt(outcome, "train." + key);
  };
  const Seconds step(number("step_s"));
  for (const std::string part : {"compute", "bubble", "stragglers"})
    found.addTime(part, Seconds(number(part + "_s")));
  for (const json::Value &value : *train.getArray("by_axis")) {
    const json::Object &axis = *value.getAsObject();
    found.addTime(
        formatv("exposed {0}-parallel communication", *axis.getString("name")),
        Seconds(axis.getNumber("exposed_s").value_or(0)));
  }
  found.sentences.push_back(
      formatv("A step takes {0}: {1}.", timeText(step), sharesOf(found, step)));

  const json::Array &levels = *train.getArray("by_level");
  const auto exposed = [](const json::Value &level) {
    return level.getAsObject()->getNumber("exposed_s").value_or(0);
  };
  if (const auto worst = llvm::max_element(levels,
                                           [&](const auto &a, const auto &b) {
                                             return exposed(a) < exposed(b);
                                           });
      worst != levels.end() && exposed(*worst) >= leastShare * step.value)
    found.sentences.push_back(
        formatv("Devices wait for the links of '{0}' for {1} of the step.",
                *worst->getAsObject()->getString("name"),
                percent(exposed(*worst), step.value)));
  if (number("bubble_share") >= leastShare)
    found.sentences.push_back(formatv(
        "The bubble is that of {0} on {1}.",
        formatv("{0} micro-batch{1}", int64_t(number("layout.micro_batches")),
                number("layout.micro_batches") == 1 ? "" : "es"),
        counted(size_t(number("layout.pp")), "stage")));
  const std::vector<BoundGroup> groups =
      boundsOf(outcome, number("layout.micro_batches"));
  llvm::append_range(found.sentences, describeBounds(groups, timeOf(groups),
                                                     "the kernels' time"));
  addTrainingMemory(train, found);
}

/// A load ends with its batches half empty, which tells unless it fills them
/// many times over.
static void noteShortLoad(const Outcome &outcome, Bottlenecks &found) {
  constexpr double leastFills = 10;
  const auto number = [&](const std::string &key) {
    return numberAt(outcome, "serve." + key);
  };
  const double atOnce =
      number("pool.replicas") *
      std::fmin(number("pool.max_sequences") * number("pool.dp"),
                number("requests_that_fit"));
  if (number("requests") < leastFills * atOnce)
    found.sentences.push_back(
        formatv("A load of only {0} understates the most that it can serve, "
                "and what more replicas add to that.",
                counted(size_t(number("requests")), "request")));
}

static void addServing(const Outcome &outcome, Bottlenecks &found) {
  const auto number = [&](const std::string &key) {
    return numberAt(outcome, "serve." + key);
  };
  const auto mean = [&](const std::string &key) {
    return Seconds(number(key + "_s.mean"));
  };
  if (number("rejected") > 0)
    found.sentences.push_back(
        formatv("The cache is too small for {0}, which it rejects.",
                counted(size_t(number("rejected")), "request")));
  if (!(number("completed") > 0))
    return;
  const double offered = number("offered_requests_per_s");
  const double ceiling = number("ceiling_requests_per_s");
  if (*outcome.report.getObject("serve")->getBoolean("overloaded"))
    found.sentences.push_back(formatv(
        "It is overloaded: {0} requests come in a second and it serves about "
        "{1}, so the queue grows for as long as the load lasts.",
        formatNumber(offered), formatNumber(ceiling)));
  else if (number("requests_needed") > 0)
    found.sentences.push_back(formatv(
        "The load ends before a queue could build, so it may be overloaded; "
        "set serve.load.requests={0}.",
        int64_t(number("requests_needed"))));
  else if (std::isfinite(offered / ceiling))
    found.sentences.push_back(
        formatv("It can serve at least {1} requests a second, and the load is "
                "{0} of that.",
                percent(offered, ceiling), formatNumber(ceiling)));
  noteShortLoad(outcome, found);

  const Seconds frontEnd(number("front_end_s"));
  found.addTime("the engine's front end", frontEnd);
  // Less than this is what rounding leaves.
  if (const Seconds wait = mean("queueing") - frontEnd; wait > frontEnd * 1e-9)
    found.addTime("queueing", wait);
  found.addTime("prefill", mean("ttft") - mean("queueing"));
  // The cache moves after the first token.
  found.addTime("KV transfer", mean("kv_transfer"));
  found.addTime("decode", mean("e2e") - mean("ttft") - mean("kv_transfer"));
  found.sentences.push_back(formatv("The mean request takes {0}: {1}.",
                                    timeText(mean("e2e")),
                                    sharesOf(found, mean("e2e"))));

  if (const double room = number("kv_capacity_bytes"); room > 0)
    found.sentences.push_back(formatv(
        "At its fullest, {0} of a worker's {1} of cache is in use{2}.",
        percent(number("kv_peak_bytes"), room), formatQuantity(Bytes(room)),
        number("preemptions") > 0
            ? ", and the lack of room causes " +
                  counted(size_t(number("preemptions")), "preemption")
            : ""));
  if (number("largest_batch") >= number("pool.max_sequences"))
    found.sentences.push_back(
        formatv("Batches reach serve.max_sequences, which is {0}.",
                int64_t(number("pool.max_sequences"))));
}

static void addInference(const Outcome &outcome, Bottlenecks &found) {
  const std::vector<BoundGroup> groups = boundsOf(outcome, 1);
  for (const BoundGroup &group : groups)
    found.addTime(group.boundBy.str(), group.time);
  const Seconds kernels = timeOf(groups);
  const Seconds whole =
      std::max(kernels, Seconds(numberAt(outcome, "total.latency_s")));
  Row sentences = describeBounds(groups, whole, "the time");
  if (const Seconds between = whole - kernels; between > whole / 1000) {
    found.addTime("outside the kernels", between);
    // Such a wait can hide any gain in the kernels, so it comes first.
    sentences.insert(between >= whole / 10 ? sentences.begin()
                                           : sentences.end(),
                     percent(between.value, whole.value) +
                         " of the time passes outside the kernels, as in "
                         "waiting for a host to dispatch them.");
  }
  llvm::append_range(found.sentences, sentences);
}

Bottlenecks findBottlenecks(const Study &study) {
  const Outcome &main = *study.runs.front().outcome;
  Bottlenecks found;
  if (main.remedy)
    addShortfall(main, found);
  if (main.report.get("train"))
    addTraining(main, found);
  else if (main.report.get("serve"))
    addServing(main, found);
  else
    addInference(main, found);
  return found;
}

} // namespace perf::systems
