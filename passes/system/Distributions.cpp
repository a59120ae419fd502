// How the latencies of a served load are spread.

#include "passes/system/Serve.h"

namespace json = llvm::json;

namespace perf::systems {

static json::Array quantilesOf(llvm::ArrayRef<double> sorted) {
  json::Array list;
  const auto add = [&](double share) {
    list.push_back(json::Object{
        {"q", share}, {"value_s", jsonNumber(quantile(sorted, share))}});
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
  const Latencies all = latenciesOf(run.load, run.simulation);
  json::Array list;
  for (const auto &[key, label, values] :
       {std::tuple("ttft", "TTFT", &all.ttft),
        {"tpot", "TPOT", &all.tpot},
        {"e2e", "end to end", &all.e2e},
        {"queueing", "queueing", &all.queueing}}) {
    if (values->empty())
      continue;
    list.push_back(json::Object{{"key", key},
                                {"label", label},
                                {"count", int64_t(values->size())},
                                {"quantiles", quantilesOf(*values)},
                                {"histogram", histogramOf(*values)}});
  }
  return list;
}

} // namespace perf::systems
