// The simulations of a deployment, and what is measured on them.

#include "passes/system/Serve.h"

#include "llvm/ADT/STLExtras.h"

using llvm::Error;
using llvm::Expected;

namespace perf::systems {

using namespace serving;

double quantile(llvm::ArrayRef<double> sorted, double share) {
  const double rank = share * double(sorted.size() - 1);
  return std::lerp(sorted[size_t(rank)], sorted[size_t(std::ceil(rank))],
                   rank - std::floor(rank));
}

static Spread spreadOf(llvm::ArrayRef<double> sorted) {
  if (sorted.empty())
    return {};
  return {llvm::sum_of(sorted, 0.0) / double(sorted.size()),
          quantile(sorted, 0.5), quantile(sorted, 0.9), quantile(sorted, 0.99)};
}

namespace {
/// What one served request waits for.
struct Waits {
  Waits(const Request &request, const RequestResult &result)
      : ttft(result.firstToken - result.arrival),
        e2e(result.lastToken - result.arrival),
        tpot((e2e - ttft) / std::max(1, request.outputTokens - 1)) {}

  Seconds ttft, e2e, tpot;
};
} // namespace

Latencies latenciesOf(const Load &load, const Simulation &simulation,
                      std::optional<size_t> model) {
  Latencies all;
  for (const auto [request, result] :
       llvm::zip_equal(load.requests, simulation.requests)) {
    if (result.rejected || (model && request.model != *model))
      continue;
    const Waits waits(request, result);
    all.ttft.push_back(waits.ttft.value);
    all.e2e.push_back(waits.e2e.value);
    all.queueing.push_back((result.scheduled - result.arrival).value);
    all.transfer.push_back(result.transfer.value);
    if (request.outputTokens > 1)
      all.tpot.push_back(waits.tpot.value);
  }
  for (auto *values :
       {&all.ttft, &all.tpot, &all.e2e, &all.queueing, &all.transfer})
    llvm::sort(*values);
  return all;
}

/// Of the requests to `model`, or of all.
static Service measureService(const Load &load, const Simulation &simulation,
                              const scenario::LatencyTarget &target,
                              std::optional<size_t> model = std::nullopt) {
  Service service;
  double first = HUGE_VAL, last = 0;
  for (const auto [request, result] :
       llvm::zip_equal(load.requests, simulation.requests)) {
    if (model && request.model != *model)
      continue;
    if (result.rejected) {
      ++service.rejected;
      continue;
    }
    ++service.completed;
    service.inputTokens += request.inputTokens;
    service.outputTokens += request.outputTokens;
    service.cachedTokens += result.cachedTokens;
    first = std::min(first, result.arrival.value);
    last = std::max(last, result.lastToken.value);
    const auto [ttft, e2e, tpot] = Waits(request, result);
    if (ttft <= target.ttft.value_or(ttft) && e2e <= target.e2e.value_or(e2e) &&
        tpot <= target.tpot.value_or(tpot)) {
      ++service.withinTarget;
      service.tokensWithinTarget += request.outputTokens;
    }
  }
  if (service.completed > 0)
    service.span = last - first;
  const Latencies all = latenciesOf(load, simulation, model);
  service.ttft = spreadOf(all.ttft);
  service.tpot = spreadOf(all.tpot);
  service.e2e = spreadOf(all.e2e);
  service.queueing = spreadOf(all.queueing);
  service.transfer = spreadOf(all.transfer);
  return service;
}

static Expected<Service> serve(const ServingRun &run,
                               const Deployment &deployment, const Load &load,
                               uint64_t seed) {
  Expected<Simulation> simulation = simulate(deployment, load, seed);
  if (!simulation)
    return simulation.takeError();
  return measureService(load, *simulation, run.job.target);
}

/// Serves a sample of the requests, all at once.
static Error findCeiling(ServingRun &run) {
  constexpr size_t mostSampled = 20'000;
  const std::vector<Request> &all = run.load.requests;
  Load burst{{}, run.load.segments};
  for (size_t at = 0; at < all.size(); at += 1 + all.size() / mostSampled)
    burst.requests.emplace_back(all[at]).arrival = Seconds();
  Expected<Service> service = serve(run, run.deployment, burst, run.seed);
  if (!service)
    return service.takeError();
  run.pressure.ceiling = double(burst.requests.size()) / service->span;
  run.pressure.ceilingTokens = service->tokensPerSecond();
  return Error::success();
}

/// The mean time from arrival to `event`, of those that were served.
static double meanTime(llvm::ArrayRef<RequestResult> results,
                       Seconds RequestResult::*event) {
  double sum = 0, count = 0;
  for (const RequestResult &result : results)
    if (!result.rejected) {
      sum += (result.*event - result.arrival).value;
      ++count;
    }
  return sum / count;
}

/// To one significant digit.
static int64_t roundedUp(double count) {
  const double unit = std::pow(10, std::floor(std::log10(count)));
  return std::llround(std::ceil(count / unit) * unit);
}

/// A short load has a low ceiling, since it ends with batches half empty. So
/// a delay must also grow, from the first quarter of the requests to the last.
static void judgeArrivals(ServingRun &run) {
  const std::vector<Request> &requests = run.load.requests;
  if (run.load.concurrency > 0 || requests.empty())
    return;
  const double span = (requests.back().arrival - requests[0].arrival).value;
  if (span <= 0)
    return;
  Pressure &pressure = run.pressure;
  pressure.offered = double(requests.size() - 1) / span;
  const llvm::ArrayRef<RequestResult> results = run.simulation.requests;
  const auto grows = [&](Seconds RequestResult::*event) {
    constexpr double leastGrowth = 0.02;
    const size_t quarter = results.size() / 4;
    return meanTime(results.take_back(quarter), event) >
           2 * meanTime(results.take_front(quarter), event) +
               leastGrowth * span;
  };
  pressure.overloaded =
      pressure.offered > pressure.ceiling &&
      (grows(&RequestResult::scheduled) || grows(&RequestResult::lastToken));
  // Batches that start empty absorb any rate for a few requests' lifetimes.
  constexpr double leastLifetimes = 10;
  const double lifetime = meanTime(results, &RequestResult::lastToken);
  if (pressure.offered > pressure.ceiling && !pressure.overloaded &&
      span < leastLifetimes * lifetime)
    pressure.requestsNeeded = roundedUp(std::min(
        2 * leastLifetimes * lifetime * pressure.offered, double(maxRequests)));
}

static Error compareWithAlone(ServingRun &run) {
  for (size_t model = 0; model < run.models.size(); ++model) {
    run.shared.push_back(
        measureService(run.load, run.simulation, run.job.target, model));
    Deployment deployment = run.deployment;
    deployment.pool.models = {run.deployment.pool.models[model]};
    if (deployment.prefill)
      deployment.prefill->models = {run.deployment.prefill->models[model]};
    if (model > 0)
      deployment.speculation = {};
    Load load{{}, run.load.segments};
    for (const Request &request : run.load.requests)
      if (request.model == model)
        load.requests.emplace_back(request).model = 0;
    if (run.load.concurrency > 0)
      load.concurrency =
          std::max<int64_t>(1, std::llround(double(run.load.concurrency) *
                                            double(load.requests.size()) /
                                            double(run.load.requests.size())));
    Service &alone = run.alone.emplace_back();
    if (!load.requests.empty())
      if (Error error = serve(run, deployment, load, run.seed).moveInto(alone))
        return error;
  }
  return Error::success();
}

/// Halves the rate from the ceiling until the target is met, and then bisects.
static Error findCapacity(ServingRun &run, LoadSource loadAt) {
  constexpr double precision = 0.01, lowestShare = 1e-3;
  Capacity &best = run.capacity.emplace();
  const double ceiling = run.pressure.ceiling;
  double missed = ceiling, rate = ceiling;
  while (rate > lowestShare * ceiling && missed > (1 + precision) * best.rate) {
    Expected<Load> load = loadAt(run.seed, rate);
    if (!load)
      return load.takeError();
    Expected<Service> service = serve(run, run.deployment, *load, run.seed);
    if (!service)
      return service.takeError();
    if (service->attainment() >= run.job.target.share) {
      best = {rate, *service, rate == ceiling};
    } else {
      missed = rate;
      if (best.rate == 0)
        best.service = *service;
    }
    rate = (best.rate + missed) / 2;
  }
  return Error::success();
}

Error measureServing(ServingRun &run, LoadSource loadAt, int64_t seeds,
                     bool findsCapacity) {
  if (Error error =
          simulate(run.deployment, run.load, run.seed).moveInto(run.simulation))
    return error;
  run.services = {measureService(run.load, run.simulation, run.job.target)};
  for (uint64_t seed = run.seed + 1; seed < run.seed + seeds; ++seed) {
    Expected<Load> load = loadAt(seed, std::nullopt);
    if (!load)
      return load.takeError();
    if (Error error = serve(run, run.deployment, *load, seed)
                          .moveInto(run.services.emplace_back()))
      return error;
  }
  if (Error error = findCeiling(run))
    return error;
  judgeArrivals(run);
  if (run.models.size() > 1)
    if (Error error = compareWithAlone(run))
      return error;
  return findsCapacity ? findCapacity(run, loadAt) : Error::success();
}

} // namespace perf::systems
