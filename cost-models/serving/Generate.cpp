#include "cost-models/serving/Generate.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace perf::serving {

namespace {
enum class Stream : uint8_t { Gaps, Input, Output, Prefix, Model, Adapter };

/// The standard fixes what its engines give, but not what its distributions do.
class Random {
public:
  Random(uint64_t seed, Stream stream) : engine(seeded(seed, stream)) {}

  /// Between 0 and 1, and never either.
  double uniform() { return (double(engine() >> 12) + 0.5) * 0x1p-52; }
  double exponential() { return -std::log(uniform()); }
  /// By the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  /// With a mean of `shape`, by Marsaglia and Tsang's method.
  double gamma(double shape) {
    const double boost = shape < 1 ? std::pow(uniform(), 1 / shape) : 1;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    while (true) {
      const double x = normal();
      const double root = 1 + x / std::sqrt(9 * d);
      const double v = root * root * root;
      if (v > 0 && -exponential() < x * x / 2 + d * (1 - v + std::log(v)))
        return boost * d * v;
    }
  }

private:
  static std::mt19937_64 seeded(uint64_t seed, Stream stream) {
    std::seed_seq words{uint32_t(seed), uint32_t(seed >> 32), uint32_t(stream)};
    return std::mt19937_64(words);
  }

  std::mt19937_64 engine;
};

/// Draws an index with a chance in proportion to its weight.
class Weights {
public:
  explicit Weights(std::vector<double> weights) : sums(std::move(weights)) {
    for (size_t index = 1; index < sums.size(); ++index)
      sums[index] += sums[index - 1];
  }
  static Weights zipf(int32_t count, double skew) {
    std::vector<double> weights(count);
    for (int32_t rank = 0; rank < count; ++rank)
      weights[rank] = std::pow(rank + 1, -skew);
    return Weights(std::move(weights));
  }

  size_t draw(Random &random) const {
    return std::ranges::lower_bound(sums, random.uniform() * sums.back()) -
           sums.begin();
  }

private:
  std::vector<double> sums;
};
} // namespace

static void drawLengths(const Lengths &lengths, Random random, Load &load,
                        int32_t Request::*tokens) {
  const int32_t values = lengths.max - lengths.min + 1;
  const Weights ranks =
      Weights::zipf(lengths.shape == Lengths::Zipf ? values : 0, lengths.skew);
  const double spread = lengths.deviation / lengths.mean;
  const double sigma = std::sqrt(std::log1p(spread * spread));
  const auto draw = [&] {
    switch (lengths.shape) {
    case Lengths::Uniform:
      return lengths.min + std::floor(random.uniform() * values);
    case Lengths::Lognormal:
      return lengths.mean * std::exp(sigma * (random.normal() - sigma / 2));
    case Lengths::Normal:
      return lengths.mean + lengths.deviation * random.normal();
    case Lengths::Exponential:
      return lengths.mean * random.exponential();
    case Lengths::Zipf:
      return double(lengths.min + ranks.draw(random));
    case Lengths::Fixed:
      break;
    }
    return lengths.mean;
  };
  for (Request &request : load.requests)
    request.*tokens = int32_t(
        std::clamp<double>(std::round(draw()), lengths.min, lengths.max));
}

/// Calls `use` with each request that uses one of `things`, and its index.
template <typename Use>
static void drawUsers(const Popularity &things, Random random, Load &load,
                      Use use) {
  if (things.count == 0)
    return;
  const Weights ranks = Weights::zipf(things.count, things.skew);
  for (Request &request : load.requests) {
    const size_t index = ranks.draw(random);
    if (random.uniform() < things.share)
      use(request, index);
  }
}

static void drawArrivals(const LoadSpec &spec, Random random,
                         std::optional<Hertz> rate, Load &load) {
  const Arrivals kind = spec.arrivals;
  if (!rate && spec.rate.value > 0)
    rate = spec.rate;
  if (kind == Arrivals::Trace) {
    if (!rate)
      return;
    const Seconds span = load.requests.back().arrival;
    if (span.value > 0) {
      const double scale = double(spec.requests - 1) / *rate / span;
      for (Request &request : load.requests)
        request.arrival = request.arrival * scale;
      return;
    }
  }
  if (!rate) {
    load.concurrency = kind == Arrivals::ClosedLoop ? spec.concurrency : 0;
    for (Request &request : load.requests)
      request.arrival = Seconds(0);
    return;
  }
  const double shape = 1 / (spec.burstiness * spec.burstiness);
  // Gaps are whole multiples of this part of the mean gap, which hides the
  // last bits, in which mathematical libraries differ.
  constexpr double grain = 0x1p-24;
  double time = 0;
  for (Request &request : load.requests) {
    request.arrival = time / *rate;
    const double gap = kind == Arrivals::Even     ? 1
                       : kind == Arrivals::Bursty ? random.gamma(shape) / shape
                                                  : random.exponential();
    time += std::round(gap / grain) * grain;
  }
}

Load generateLoad(const LoadSpec &spec, uint64_t seed,
                  std::optional<Hertz> rate) {
  Load load;
  if (spec.trace) {
    const auto first = spec.trace->requests.begin();
    load.requests.assign(first, first + spec.requests);
    uint32_t used = 0;
    for (const Request &request : load.requests)
      used = std::max(used, request.firstSegment + request.segments);
    load.segments.assign(spec.trace->segments.begin(),
                         spec.trace->segments.begin() + used);
  } else {
    load.requests.resize(spec.requests);
    drawLengths(spec.input, {seed, Stream::Input}, load, &Request::inputTokens);
    drawLengths(spec.output, {seed, Stream::Output}, load,
                &Request::outputTokens);
  }
  drawArrivals(spec, {seed, Stream::Gaps}, rate, load);

  for (int32_t index = 0; index < spec.prefixes.count; ++index)
    load.segments.push_back({uint64_t(index) + 1, spec.prefixTokens});
  drawUsers(spec.prefixes, {seed, Stream::Prefix}, load,
            [&](Request &request, size_t index) {
              if (request.inputTokens < spec.prefixTokens)
                return;
              request.firstSegment = index;
              request.segments = 1;
            });
  drawUsers(
      spec.adapters, {seed, Stream::Adapter}, load,
      [](Request &request, size_t index) { request.adapter = index + 1; });
  if (spec.modelShares.size() > 1) {
    Random random(seed, Stream::Model);
    const Weights models(spec.modelShares);
    for (Request &request : load.requests)
      request.model = models.draw(random);
  }
  return load;
}

} // namespace perf::serving
