#include "explore/chips/Figures.h"

#include "passes/reports/JsonValues.h"
#include "passes/reports/Modelled.h"
#include "passes/reports/Parts.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace json = llvm::json;
using llvm::StringRef;

namespace perf::explore {

static double numberAt(const json::Object &figures, StringRef key) {
  return figures.getNumber(key).value_or(0);
}

static double edpOf(const json::Object &figures) {
  return numberAt(figures, "energy_j") * numberAt(figures, "latency_s");
}

/// The scalars of the report's `total`.
static json::Object totalOf(const Report &report) {
  const json::Value all = llvm::cantFail(json::parse(renderTotals(report)));
  json::Object total;
  for (const auto &[key, value] : *all.getAsObject())
    if (!value.getAsObject() && !value.getAsArray())
      total[key.str()] = value;
  total["edp"] = edpOf(total);
  return total;
}

/// What bounds the time of `run`, and how far its figures can be trusted.
static void addVerdicts(const Run &run, json::Object &figures) {
  const Report &report = run.report;
  std::map<std::string, Seconds> times;
  int64_t unmodelled = 0;
  bool proved = run.gap == 0 && report.setup.settings.fusionSearch != "bounded";
  double gap = 0;
  for (const auto [index, op] : llvm::enumerate(report.graph.ops)) {
    const Cost &cost = report.costs[index];
    if (isModelled(op, cost))
      times[cost.boundBy] += cost.latency * double(op.count);
    else
      ++unmodelled;
    if (op.plan && op.plan->status == SearchStatus::Bounded) {
      proved = false;
      gap = std::max(gap, op.plan->gap);
    }
  }
  for (const Overhead &overhead : report.totals.overheads)
    times[overhead.name] += overhead.time;
  const auto most = llvm::max_element(times, llvm::less_second());
  figures["bound_by"] = most == times.end() ? "" : jsonText(most->first);
  figures["unmodelled"] = unmodelled;
  figures["proved"] = proved;
  figures["gap"] = std::isfinite(gap) ? json::Value(gap + run.gap) : nullptr;
}

/// Counts stay whole numbers while they can.
static json::Value weightedSum(const Design &design,
                               llvm::ArrayRef<json::Object> parts,
                               StringRef key, bool isCount) {
  constexpr double mostCounted = 0x1p62;
  double sum = 0;
  int64_t count = 0;
  for (const auto [workload, part] : llvm::zip_equal(design.workloads, parts)) {
    const double weight = workload.swept.weight;
    sum += weight * numberAt(part, key);
    isCount = isCount && weight == std::floor(weight) && sum < mostCounted &&
              weight < mostCounted;
    if (isCount)
      count += int64_t(weight) * part.getInteger(key).value_or(0);
  }
  return isCount ? json::Value(count) : json::Value(sum);
}

static json::Object combine(const Design &design,
                            llvm::ArrayRef<json::Object> parts) {
  json::Object total = parts.front();
  if (parts.size() == 1 && design.workloads.front().swept.weight == 1)
    return total;
  for (const json::Object &part : parts)
    for (const auto &[key, value] : part)
      if (value.getAsBoolean() == false ||
          value.getAsNumber() > total.getNumber(key))
        total[key] = value;
  for (const StringRef key : {"macs", "executed_macs"})
    total[key] = weightedSum(design, parts, key, /*isCount=*/true);
  for (const StringRef key : {"latency_s", "energy_j", "vector_latency_s"})
    total[key] = weightedSum(design, parts, key, /*isCount=*/false);
  total["power_w"] = meanPower(Joules(numberAt(total, "energy_j")),
                               Seconds(numberAt(total, "latency_s")))
                         .value;
  total["edp"] = edpOf(total);
  return total;
}

/// The workloads that have rates share the chip in time.
static void addRates(const Design &design, llvm::ArrayRef<Run> runs,
                     json::Object &total) {
  double busy = 0, power = 0;
  bool hasRates = false;
  for (const auto [workload, run] : llvm::zip_equal(design.workloads, runs)) {
    const double rate = workload.swept.rate.value_or(0);
    hasRates |= rate > 0;
    busy += rate * run.report.totals.latency.value;
    power += rate * run.report.totals.energy.value;
  }
  if (!hasRates)
    return;
  total["busy"] = busy;
  total["power_w"] = power + design.idlePower().value * std::max(0.0, 1 - busy);
}

json::Object figuresOf(const Design &design, llvm::ArrayRef<Run> runs) {
  std::vector<json::Object> parts;
  for (const Run &run : runs)
    parts.push_back(totalOf(run.report));
  json::Object total = combine(design, parts);
  addRates(design, runs, total);
  json::Array workloads;
  for (const auto [workload, run, part] :
       llvm::zip_equal(design.workloads, runs, parts)) {
    part["name"] = jsonText(workload.swept.name);
    if (workload.swept.rate)
      part["rate_per_s"] = *workload.swept.rate;
    addVerdicts(run, part);
    workloads.push_back(std::move(part));
  }
  return json::Object{{"total", std::move(total)},
                      {"workloads", std::move(workloads)}};
}

static json::Object figuresOf(const RunBound &bound) {
  return json::Object{{"latency_s", bound.latency.value},
                      {"energy_j", bound.energy.value},
                      {"edp", bound.energy.value * bound.latency.value}};
}

json::Object boundsOf(const Design &design, llvm::ArrayRef<RunBound> bounds) {
  RunBound sum;
  double busy = 0, power = 0;
  json::Array workloads;
  for (const auto [workload, bound] :
       llvm::zip_equal(design.workloads, bounds)) {
    const SweptWorkload &swept = workload.swept;
    sum.latency += bound.latency * swept.weight;
    sum.energy += bound.energy * swept.weight;
    busy += swept.rate.value_or(0) * bound.latency.value;
    power += swept.rate.value_or(0) * bound.energy.value;
    json::Object part = figuresOf(bound);
    part["name"] = jsonText(swept.name);
    workloads.push_back(std::move(part));
  }
  json::Object total = figuresOf(sum);
  total["area_mm2"] = design.setup.arch.area().value;
  if (busy > 0) {
    total["busy"] = busy;
    total["power_w"] = power;
  }
  return json::Object{{"total", std::move(total)},
                      {"workloads", std::move(workloads)}};
}

} // namespace perf::explore
