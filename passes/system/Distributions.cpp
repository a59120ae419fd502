// How the latencies of a served load are spread.

#include "passes/system/Serve.h"

namespace json = llvm::json;

namespace perf::systems {

/// Interpolates between ranks, as the report's percentiles do.
static json::Array quantilesOf(llvm::ArrayRef<double> sorted) {
  json::Array list;
  const auto add = [&](double share) {
    const double rank = share * double(sorted.size() - 1);
    list.push_back(json::Object{
        {"q", share},
        {"value_s", jsonNumber(std::lerp(sorted[size_t(rank)],
                                         sorted[size_t(std::ceil(rank))],
                                         rank - std::floor(rank)))}});
  };
  for (int hundredths = 0; hundredths < 100; ++hundredths)
    add(hundredths / 100.0);
  for (const double tail : {0.995, 0.999, 1.0})
    add(tail);
  return list;
}

static json::Array histogramOf(llvm::ArrayRef<double> sorted) {
  constexpr size_t mostBins = 40;
  const double low = sorted.front(), high = sorted.back();
  std::vector<int64_t> counts(low < high ? mostBins : 1);
  const auto bins = double(counts.size());
  for (const double value : sorted)
    ++counts[value < high
                 ? std::min(counts.size() - 1,
                            size_t((value - low) / (high - low) * bins))
                 : counts.size() - 1];
  json::Array list;
  for (const auto [bin, count] : llvm::enumerate(counts))
    list.push_back(json::Object{
        {"low_s", jsonNumber(std::lerp(low, high, double(bin) / bins))},
        {"high_s", jsonNumber(std::lerp(low, high, double(bin + 1) / bins))},
        {"count", count}});
  return list;
}

json::Array distributionsOf(const ServingRun &run) {
  std::vector<double> ttft, tpot, e2e, queueing;
  for (const auto [request, result] :
       llvm::zip_equal(run.load.requests, run.simulation.requests)) {
    if (result.rejected)
      continue;
    ttft.push_back((result.firstToken - result.arrival).value);
    e2e.push_back((result.lastToken - result.arrival).value);
    queueing.push_back((result.scheduled - result.arrival).value);
    if (request.outputTokens > 1)
      tpot.push_back((e2e.back() - ttft.back()) / (request.outputTokens - 1));
  }
  json::Array list;
  for (const auto &[key, label, values] :
       {std::tuple("ttft", "TTFT", &ttft),
        {"tpot", "TPOT", &tpot},
        {"e2e", "end to end", &e2e},
        {"queueing", "queueing", &queueing}}) {
    if (values->empty())
      continue;
    llvm::sort(*values);
    list.push_back(json::Object{{"key", key},
                                {"label", label},
                                {"count", int64_t(values->size())},
                                {"quantiles", quantilesOf(*values)},
                                {"histogram", histogramOf(*values)}});
  }
  return list;
}

} // namespace perf::systems
