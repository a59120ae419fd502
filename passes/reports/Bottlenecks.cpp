#include "passes/reports/Bottlenecks.h"

#include "passes/reports/Breakdown.h"
#include "passes/reports/JsonValues.h"
#include "passes/reports/Modelled.h"
#include "passes/reports/Text.h"
#include "support/QuantityText.h"
#include "support/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf {

/// A smaller part of the whole gets no sentence of its own.
static constexpr double leastShare = 0.1;

void Bottlenecks::addTime(std::string name, Seconds part) {
  if (part > Seconds())
    time.insert(llvm::find_if(
                    time, [&](const TimePart &old) { return old.time < part; }),
                {std::move(name), part});
}

void Bottlenecks::addDoubling(DoublingStudy study) {
  if (std::string verdict = describeDoubling(study); !verdict.empty())
    sentences.push_back(std::move(verdict));
  doubling = std::move(study);
}

std::vector<BoundGroup> groupByBound(ArrayRef<OpTime> ops) {
  std::vector<BoundGroup> groups;
  for (const OpTime &op : ops) {
    if (!(op.time > Seconds()))
      continue;
    auto group = llvm::find_if(groups, [&](const BoundGroup &each) {
      return each.boundBy == op.boundBy;
    });
    if (group == groups.end())
      group = groups.insert(group, {op.boundBy});
    group->time += op.time;
    group->ops.push_back(op);
  }
  const auto slower = [](const auto &a, const auto &b) {
    return a.time > b.time;
  };
  llvm::stable_sort(groups, slower);
  for (BoundGroup &group : groups)
    llvm::stable_sort(group.ops, slower);
  return groups;
}

static std::string subjectOf(StringRef boundBy) {
  return llvm::StringSwitch<std::string>(boundBy)
      .Case("compute", "Compute")
      .Case("vector", "Vector work")
      .Case("stalls", "Stalling")
      .Case("folds", "Filling and draining the systolic array")
      .Case("launch", "Launching kernels")
      .Case("latency", "A lack of parallel work")
      .Case("power", "The power limit")
      .Case("fused", "Work that is fused into other kernels")
      .Case("memory", "The bandwidth of the memory")
      .Default("The bandwidth of '" + boundBy.str() + "'");
}

static std::string describeBound(const BoundGroup &group, Seconds whole,
                                 StringRef wholeName) {
  constexpr size_t mostNamed = 3;
  std::string text =
      formatv("{0} bounds {1} of {2}, in ", subjectOf(group.boundBy),
              percent(group.time.value, whole.value), wholeName);
  Row names;
  for (const OpTime &op : ArrayRef(group.ops).take_front(mostNamed))
    names.push_back(
        formatv("{0} ({1})", op.name, percent(op.time.value, whole.value)));
  if (group.ops.size() == 1)
    text += group.ops.front().name;
  else if (group.ops.size() <= mostNamed)
    text += listWithAnd(names);
  else
    text += counted(group.ops.size(), "op") + ", led by " + listWithAnd(names);
  if (group.boundBy != "compute")
    return text + ".";
  double busy = 0;
  for (const OpTime &op : group.ops)
    busy += op.utilization * op.time.value;
  return text + "; the units are " + percent(busy, group.time.value) +
         " busy there.";
}

std::vector<std::string> describeBounds(ArrayRef<BoundGroup> groups,
                                        Seconds whole, StringRef wholeName) {
  std::vector<std::string> sentences;
  for (const BoundGroup &group : groups)
    if (sentences.empty() || group.time >= whole * leastShare)
      sentences.push_back(describeBound(group, whole, wholeName));
  return sentences;
}

static std::string spaced(std::string key) {
  llvm::replace(key, '_', ' ');
  return key;
}

static void addTime(const Report &report, Bottlenecks &found) {
  const Totals &totals = report.totals;
  std::vector<OpTime> ops;
  // Collectives are among the overheads.
  for (const auto [index, op] : llvm::enumerate(report.graph.ops))
    if (const Cost &cost = report.costs[index]; op.kernel)
      ops.push_back({op.name, cost.boundBy, cost.latency * double(op.count),
                     cost.utilization});
  const std::vector<BoundGroup> groups = groupByBound(ops);
  for (const BoundGroup &group : groups)
    found.addTime(group.boundBy.str(), group.time);

  Seconds between, saved;
  Row causes;
  for (const Overhead &overhead : totals.overheads) {
    found.addTime(spaced(overhead.name), overhead.time);
    if (overhead.time > Seconds()) {
      between += overhead.time;
      causes.push_back(formatv("{0} ({1})", spaced(overhead.name),
                               formatQuantity(overhead.time)));
    } else {
      saved = saved - overhead.time;
    }
  }
  const Seconds whole = totals.kernelLatency + between;
  Row sentences = describeBounds(groups, whole, "the time");
  if (between > Seconds() && between >= whole * leastShare) {
    const auto larger = llvm::count_if(
        ArrayRef(groups).take_front(sentences.size()),
        [&](const BoundGroup &group) { return group.time >= between; });
    sentences.insert(sentences.begin() + larger,
                     formatv("{0} of the time passes outside the kernels: {1}.",
                             percent(between.value, whole.value),
                             listWithAnd(causes)));
  }
  if (saved > whole / 100)
    sentences.push_back(formatv("Overlap then hides {0} of that time.",
                                percent(saved.value, whole.value)));
  llvm::append_range(found.sentences, sentences);
}

/// The host works while the GPU does, so a faster kernel only adds to this
/// wait.
static void addHostWait(const Report &report, Bottlenecks &found) {
  const Totals &totals = report.totals;
  if (!report.setup.processor || report.setup.processor->kind() != "GPU")
    return;
  for (const Overhead &overhead : totals.overheads)
    if (overhead.name == "dispatch" &&
        overhead.time > totals.latency * leastShare)
      found.sentences.push_back(
          "The host is the limit for " +
          percent(overhead.time.value, totals.latency.value) +
          " of the time: the GPU waits for it to dispatch kernels.");
}

static void addEnergy(const Report &report, Bottlenecks &found) {
  const Totals &totals = report.totals;
  if (totals.components.empty() || !(totals.energy > Joules()))
    return;
  const ComponentEnergy &first = totals.components.front();
  std::string text = formatv("'{0}' takes {1} of the energy", first.component,
                             percent(first.energy.value, totals.energy.value));
  if (totals.components.size() > 1)
    text += formatv(
        ", and '{0}' {1}", totals.components[1].component,
        percent(totals.components[1].energy.value, totals.energy.value));
  found.sentences.push_back(text + ".");
}

Bottlenecks findBottlenecks(const Report &report) {
  Bottlenecks found;
  if (!report.totals.fits())
    found.sentences.push_back("It does not fit: " + describeShortfall(report) +
                              ".");
  addHostWait(report, found);
  addTime(report, found);
  addEnergy(report, found);
  size_t missing = 0;
  for (const auto [index, op] : llvm::enumerate(report.graph.ops))
    missing += isModelled(op, report.costs[index]) ? 0 : 1;
  if (missing > 0)
    found.sentences.push_back("These shares leave out " +
                              counted(missing, "op") + " with no model.");
  return found;
}

std::string renderBottlenecks(const Bottlenecks &found) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (!found.sentences.empty())
    os << "\nBottlenecks\n";
  for (const std::string &sentence : found.sentences)
    printBullet(os, sentence);
  if (found.doubling)
    printDoubling(os, *found.doubling);
  return text;
}

json::Object bottlenecksJson(const Bottlenecks &found) {
  json::Array time;
  for (const TimePart &part : found.time)
    time.push_back(json::Object{{"name", jsonText(part.name)},
                                {"time_s", jsonNumber(part.time.value)}});
  json::Object object{{"sentences", jsonTexts(found.sentences)},
                      {"time", std::move(time)}};
  if (found.doubling)
    object["doubling"] = doublingJson(*found.doubling);
  return object;
}

} // namespace perf
