// Each struct is taken apart by a structured binding, so that this file does
// not compile until a new member is either put in the key or left out by name.

#include "mapper/memo/SearchKey.h"

#include "mapper/search/Padding.h"

#include "llvm/ADT/STLExtras.h"

#include <ranges>

namespace perf {
namespace {

/// Lengths and alternatives are written too, so no two values give one key.
class KeyWriter {
public:
  template <typename... Values> void add(const Values &...values) {
    (put(values), ...);
  }
  std::string take() { return std::move(bytes); }

private:
  template <typename T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void put(T value) {
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
  }
  template <std::ranges::sized_range Range> void put(const Range &range) {
    put(uint32_t(std::ranges::size(range)));
    for (const auto &each : range)
      put(each);
  }
  template <typename T> void put(const std::optional<T> &value) {
    put(value.has_value());
    if (value)
      put(*value);
  }
  template <typename... Ts> void put(const std::variant<Ts...> &value) {
    put(uint8_t(value.index()));
    std::visit([this](const auto &each) { this->put(each); }, value);
  }
  void put(Joules energy) { put(energy.value); }
  void put(Seconds time) { put(time.value); }

  void put(const Dim &dim) {
    const auto &[name, size, role] = dim;
    add(size, role);
  }
  void put(const IndexTerm &term) {
    const auto &[dim, coefficient] = term;
    add(dim, coefficient);
  }
  void put(const Density &density) {
    const auto &[value, pattern, rows, columns] = density;
    add(value, pattern, rows, columns);
  }
  void put(const Problem &problem) {
    const auto &[name, dims, index, bits, resultBits, density] = problem;
    add(dims, index, bits, resultBits, density);
  }
  void put(const Mapspace &mapspace) {
    const auto &[factors, freeBypass, uneven, doubleBuffering] = mapspace;
    add(factors, freeBypass, uneven, doubleBuffering);
  }
  void put(const SearchOptions &options) {
    const auto &[objective, mapspace, maxLatency, maxEnergy, workLimit,
                 shouldStop, explainsFailure, workDone] = options;
    add(objective, mapspace, maxLatency, maxEnergy, workLimit);
  }

  void put(const RankFormat &rank) {
    const auto &[kind, metadataBits, payloadBits] = rank;
    add(kind, metadataBits, payloadBits);
  }
  void put(const SparseFormat &format) {
    const auto &[ranks, order, loc] = format;
    add(ranks, order);
  }
  void put(const SparseAction &action) {
    const auto &[skips, leaders] = action;
    add(skips, leaders);
  }
  void put(const AccessEnergy &energy) {
    const auto &[read, write] = energy;
    add(read, write);
  }
  void put(const SparseStorage &storage) {
    const auto &[formats, actions, gated, skipped, metadata, gatedMetadata,
                 skippedMetadata, separateMetadata, metadataCapacityBits,
                 confidence] = storage;
    add(formats, actions, gated, skipped, metadata, gatedMetadata,
        skippedMetadata, separateMetadata, metadataCapacityBits, confidence);
  }
  void put(const Packing &packing) {
    const auto &[window, lanes, group] = packing;
    add(window, lanes, group);
  }
  void put(const SparseCompute &compute) {
    const auto &[zeros, gatedShare, skippedShare, packing] = compute;
    add(zeros, gatedShare, skippedShare, packing);
  }

  /// `searchKey` adds the capacity where it matters.
  void put(const Memory &memory) {
    const auto &[name, loc, capacityBits, wordBits, blockBits, readRate,
                 writeRate, sharedRate, readEnergy, writeEnergy, holds,
                 dedicated, buffering, area, sparse] = memory;
    add(wordBits, blockBits, readRate, writeRate, sharedRate, readEnergy,
        writeEnergy, holds, dedicated, buffering, sparse);
  }
  void put(const Network &network) {
    const auto &[shares, forwards, hopEnergy] = network;
    add(shares, forwards, hopEnergy);
  }
  void put(const Systolic &systolic) {
    const auto &[stationary, foldCycles] = systolic;
    add(stationary, foldCycles);
  }
  void put(const Array &array) {
    const auto &[name, loc, shape, network, systolic] = array;
    add(shape, network, systolic);
  }
  void put(const ElementType &type) {
    const auto &[kind, bits] = type;
    add(kind, bits);
  }
  void put(const Compute &compute) {
    const auto &[name, loc, type, accumulate, energy, cyclesPerMac, area, rate,
                 precision, sparse] = compute;
    add(type, accumulate, energy, cyclesPerMac, rate, precision, sparse);
  }

  void put(const KeepRule &rule) {
    const auto &[slot, keep] = rule;
    add(slot, keep);
  }
  void put(const BoundRule &rule) {
    const auto &[dim, bound] = rule;
    add(dim, bound);
  }
  void put(const AxisRule &rule) {
    const auto &[axis, dims] = rule;
    add(axis, dims);
  }
  void put(const OrderRule &rule) {
    const auto &[dims, anyOrder] = rule;
    add(dims, anyOrder);
  }
  void put(const Expression &expression) {
    const auto &[kind, operands, numerator, denominator, stage, role, slot,
                 begin, end] = expression;
    add(kind, operands, numerator, denominator, stage, role, slot, begin, end);
  }
  void put(const RequireRule &rule) {
    const auto &[condition, source] = rule;
    add(condition, source);
  }
  void put(const Constraint &constraint) {
    const auto &[stage, rule, loc, dataflow] = constraint;
    add(stage, rule, dataflow);
  }

  std::string bytes;
};

} // namespace

/// For each slot, at least the elements of any tile in a space of perfect or
/// padded factors.
static PerSlot<double> largestTiles(const Problem &problem,
                                    const Accelerator &arch, bool isPadded) {
  search::Sizes most = search::sizesOf(problem);
  if (isPadded)
    for (const search::Sizes &shape : search::listPaddedShapes(problem, arch))
      for (const auto [size, padded] : llvm::zip_equal(most, shape))
        size = std::max(size, padded);
  PerSlot<double> elements = {1, 1, 1};
  for (const Slot slot : allSlots)
    for (const IndexExpr &rank : problem.index[slot]) {
      double span = 1;
      for (const IndexTerm &term : rank)
        span += double(term.coefficient) * double(most[term.dim] - 1);
      elements[slot] *= span;
    }
  return elements;
}

/// Whether `memory` has room for the `largest` tiles of all that it holds. The
/// search only ever asks if tiles fit, so it then runs as if it had no limit.
static bool isAmple(const Memory &memory, const Problem &problem,
                    const PerSlot<double> &largest, const Mapspace &mapspace) {
  double bits = 0;
  for (const Slot slot : allSlots) {
    if (memory.sparse.formats[slot])
      return false;
    if (contains(memory.holds, slot))
      bits += largest[slot] * problem.bitsIn(memory, slot);
  }
  const bool isSingle =
      memory.buffering == Buffering::Single ||
      (memory.buffering == Buffering::Ideal && !mapspace.doubleBuffering);
  // The search rounds footprints to floats.
  constexpr double margin = 1.001;
  return !memory.capacityBits ||
         bits * (isSingle ? 1 : 2) * margin <= double(*memory.capacityBits);
}

std::string searchKey(const Problem &problem, const Accelerator &arch,
                      const SearchOptions &options) {
  const auto &[name, loc, clock, stages, compute, otherModes, vector, leakage,
               constraints, assumptions, derived] = arch;
  KeyWriter key;
  key.add(problem, options, stages, compute, leakage.value, constraints);
  // Rates are per cycle, so nothing else turns cycles into time.
  if (leakage != Watts() || options.maxLatency)
    key.add(clock.value);

  const Mapspace::Factors factors = options.mapspace.factors;
  std::optional<PerSlot<double>> largest;
  if (factors != Mapspace::Factors::Imperfect)
    largest = largestTiles(problem, arch, factors == Mapspace::Factors::Padded);
  for (const Stage &stage : llvm::drop_begin(stages))
    if (const auto *memory = std::get_if<Memory>(&stage))
      key.add(largest && isAmple(*memory, problem, *largest, options.mapspace)
                  ? std::nullopt
                  : memory->capacityBits);
  return key.take();
}

} // namespace perf
