#include "cost-models/sparse/Statistics.h"

#include <boost/math/special_functions/erf.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace perf::sparse {

/// Past this size, drawing with replacement is the more accurate to compute.
static constexpr double largeTensor = 1e8;

/// Forgives a product that is one rounding above a whole number.
static double roundUp(double value) { return std::ceil(value * (1 - 1e-12)); }

static double logChoose(double n, double k) {
  int sign = 0;
  return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) -
         lgamma_r(n - k + 1, &sign);
}

static double binomial(double trials, double chance, double hits) {
  if (chance <= 0 || chance >= 1)
    return hits == trials * chance ? 1 : 0;
  return std::exp(logChoose(trials, hits) + hits * std::log(chance) +
                  (trials - hits) * std::log1p(-chance));
}

double hitChance(double size, double nonzeros, double drawn, double hits) {
  if (hits > std::min(nonzeros, drawn) || drawn - hits > size - nonzeros)
    return 0;
  if (drawn == size)
    return 1;
  if (size > largeTensor)
    return binomial(drawn, nonzeros / size, hits);
  return std::exp(logChoose(nonzeros, hits) +
                  logChoose(size - nonzeros, drawn - hits) -
                  logChoose(size, drawn));
}

double missChance(double size, double nonzeros, double drawn) {
  return drawn == 1 ? 1 - nonzeros / size
                    : hitChance(size, nonzeros, std::min(drawn, size), 0);
}

Statistics::Statistics(const Density &model, Extent whole)
    : density(model), whole(whole) {
  if (density.pattern == Density::Uniform)
    density.value = roundUp(nonzeros()) / size();
}

/// The blocks that `length` meets, on average over its aligned places.
static double blocksMet(double length, int64_t block) {
  const double common = double(std::gcd(int64_t(length), block));
  return 1 + (length - common) / double(block);
}

/// The share of the aligned tiles that meet a band of density `share`.
static double tilesOnBand(Extent whole, Extent tile, double share) {
  // In a unit square, a band that reaches w from the diagonal covers
  // 1 - (1 - w)^2. A tile meets it from half its own sides further off.
  const double reach =
      1 - std::sqrt(1 - share) +
      ((tile.rows - 1) / whole.rows + (tile.columns - 1) / whole.columns) / 2;
  // It counts along each strip of tiles, or along an even sample of them.
  constexpr double maxStrips = 32;
  const auto [narrow, wide] =
      std::minmax({tile.rows / whole.rows, tile.columns / whole.columns});
  const double strips = roundUp(1 / wide);
  const double length = roundUp(1 / narrow);
  const double samples = std::min(strips, maxStrips);
  double met = 0;
  for (int sample = 0; sample < int(samples); ++sample) {
    const double middle =
        (std::floor((sample + 0.5) * strips / samples) + 0.5) * wide;
    const double first = std::ceil((middle - reach) / narrow - 0.5);
    const double last = std::floor((middle + reach) / narrow - 0.5);
    met += std::max(0.0, std::min(last, length - 1) - std::max(first, 0.0) + 1);
  }
  return met / samples / length;
}

double Statistics::occupied(Extent tile) const {
  const double share = density.value;
  if (share == 0 || share == 1 || tile.size() == 1)
    return share;
  switch (density.pattern) {
  case Density::Uniform:
    return 1 - missChance(size(), std::round(nonzeros()), tile.size());
  case Density::Structured: {
    // With no group size, nonzeros are evenly spaced in any direction.
    if (density.columns == 1)
      return std::min(1.0, tile.size() * share);
    const auto group = double(density.columns);
    return 1 - std::pow(missChance(group, std::round(share * group),
                                   std::min(tile.columns, group)),
                        tile.rows);
  }
  case Density::Block: {
    const double blocks = std::ceil(whole.rows / double(density.rows)) *
                          std::ceil(whole.columns / double(density.columns));
    return 1 - missChance(blocks, share * blocks,
                          blocksMet(tile.rows, density.rows) *
                              blocksMet(tile.columns, density.columns));
  }
  case Density::Banded:
    break;
  }
  return std::max(share, tilesOnBand(whole, tile, share));
}

double Statistics::mostNonzeros(Extent tile, double deviations) const {
  const double places = tile.size();
  const double share = density.value;
  const double most = std::min(places, roundUp(nonzeros()));
  if (density.pattern == Density::Structured) {
    const auto group = double(density.columns);
    return group == 1
               ? roundUp(places * share)
               : tile.rows * std::min(tile.columns,
                                      roundUp(std::ceil(tile.columns / group) *
                                              group * share));
  }
  if (density.pattern == Density::Banded)
    return std::min(most, roundUp(std::min(tile.rows * whole.columns,
                                           tile.columns * whole.rows) *
                                  2 * (1 - std::sqrt(1 - share))));
  if (std::isinf(deviations) || places >= size())
    return most;
  const double clump = std::min(tile.rows, double(density.rows)) *
                       std::min(tile.columns, double(density.columns));
  const double spread =
      std::sqrt(places * clump * share * (1 - share) * (1 - places / size()));
  // The Cornish-Fisher term for a binomial's skew.
  const double skew =
      clump * (1 - 2 * share) * (deviations * deviations - 1) / 6;
  return std::min(most, std::max(roundUp(places * share),
                                 roundUp(places * share + deviations * spread +
                                         skew - 0.5)));
}

/// Packs an even sample of the rows of a band of density `share`.
static double bandImbalance(Extent whole, double share,
                            const Packing &packing) {
  constexpr double maxRows = 32;
  const auto lanes = double(packing.lanes);
  const auto window = double(packing.window);
  const double group =
      std::min(double(packing.group), std::ceil(whole.columns / window));
  const double span = window * group;
  // The lanes that the nonzeros from `from` to `to` tie up in their one group.
  const auto tiedUp = [&](double from, double to) {
    const double edge = std::min(to, std::ceil(from / window) * window);
    const double fullest = std::max(edge - from, std::min(window, to - edge));
    return std::ceil(fullest / lanes) * lanes * group;
  };
  const double reach = (1 - std::sqrt(1 - share)) * whole.columns;
  const double rows = std::min(whole.rows, maxRows);
  double taken = 0;
  double nonzeros = 0;
  for (int row = 0; row < int(rows); ++row) {
    // An irrational offset keeps the sample out of step with the windows.
    const double place = (row + std::fmod(row * std::numbers::phi, 1)) / rows;
    const double middle =
        (std::floor(place * whole.rows) + 0.5) / whole.rows * whole.columns;
    const double from = std::max(0.0, std::round(middle - reach));
    const double to = std::min(whole.columns, std::round(middle + reach));
    const double head = std::min(to, std::ceil(from / span) * span);
    const double tail = std::max(head, std::floor(to / span) * span);
    taken += tiedUp(from, head) + (tail - head) + tiedUp(tail, to);
    nonzeros += to - from;
  }
  return nonzeros > 0 ? taken / nonzeros : lanes * group;
}

double Statistics::imbalance(const Packing &packing) const {
  if (density.value == 0 || density.value == 1)
    return 1;
  const auto window = double(packing.window);
  const auto lanes = double(packing.lanes);
  const double even = window * density.value / lanes;
  if (density.pattern == Density::Structured)
    return roundUp(even) / even;
  if (density.pattern == Density::Banded)
    return bandImbalance(whole, density.value, packing);

  // Blocks come in runs, which are full or empty as a whole.
  const double run = std::min(window, double(density.columns));
  const auto runs = int64_t(window / run);
  double steps = 0;
  double below = 0;
  for (int64_t full = 0; full <= runs; ++full) {
    const double within = std::min(
        1.0, below + binomial(double(runs), density.value, double(full)));
    steps += roundUp(double(full) * window / double(runs) / lanes) *
             (std::pow(within, packing.group) - std::pow(below, packing.group));
    below = within;
  }
  return steps / even;
}

double deviationsFor(double confidence) {
  if (confidence >= 1)
    return INFINITY;
  // Boost throws where the answer is infinite.
  constexpr double least = 1e-23;
  return -std::numbers::sqrt2 *
         boost::math::erfc_inv(2 * std::max(confidence, least));
}

} // namespace perf::sparse
