#include "mapper/floor/Tables.h"

#include "mapper/search/Shape.h"
#include "support/Divisors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>

namespace perf {

using namespace search;

/// The most splits or tiles that are tried for one table. Past that, it has one
/// entry that is as good as any.
static constexpr unsigned mostTried = 200'000;
static constexpr size_t mostBytes = 100 << 20;

void ArrayUse::merge(const ArrayUse &other) {
  members = std::max(members, other.members);
  summing = std::max(summing, other.summing);
  for (const Slot slot : allSlots) {
    tileShare[slot] = std::min(tileShare[slot], other.tileShare[slot]);
    operandShare[slot] = std::min(operandShare[slot], other.operandShare[slot]);
  }
}

/// Adds `item` to `list`, unless one there `covers` it.
template <typename T, typename Covers>
static void addIfUncovered(std::vector<T> &list, const T &item, Covers covers) {
  for (T &other : list)
    if (covers(other, item)) {
      // The next item is much like this one.
      std::swap(other, list.front());
      return;
    }
  llvm::erase_if(list, [&](const T &other) { return covers(item, other); });
  list.push_back(item);
}

static bool isNoHigher(const PerSlot<double> &a, const PerSlot<double> &b) {
  return llvm::all_of(allSlots, [&](Slot slot) { return a[slot] <= b[slot]; });
}

/// Past this size, listing the divisors takes too long.
static bool canFactorize(const Problem &problem) {
  return llvm::all_of(problem.dims, [](const Dim &dim) {
    return dim.size <= int64_t(1) << 42;
  });
}

namespace {
class SplitWalk {
public:
  SplitWalk(const Problem &problem, const ArrayQuery &query)
      : query(query), reuse(problem), sizes(sizesOf(problem)),
        bounds(sizes.size(), 1), means(sizes.size(), 1) {}

  std::vector<ArrayUse> run(bool canList) {
    for (unsigned dim = 0; canList && dim < sizes.size(); ++dim)
      choices.push_back(listBounds(dim));
    if (!canList || !extend(0, query.array.shape) || uses.empty())
      return {idealUse()};
    llvm::stable_sort(uses, [](const ArrayUse &a, const ArrayUse &b) {
      return a.members > b.members;
    });
    return uses;
  }

private:
  /// Ascending.
  std::vector<int64_t> listBounds(unsigned dim) const {
    const int64_t size = sizes[dim];
    if (query.isPerfect) {
      std::vector<int64_t> list = divisorsOf(size);
      if (const std::vector<int64_t> &allowed = query.rules.bounds[dim];
          !allowed.empty())
        llvm::erase_if(list, [&](int64_t bound) {
          return !llvm::is_contained(allowed, bound);
        });
      return list;
    }
    const int64_t most = std::min(size, *llvm::max_element(query.array.shape));
    std::vector<int64_t> list;
    for (int64_t bound = 1; bound <= most && list.size() <= mostTried; ++bound)
      list.push_back(bound);
    return list;
  }

  /// Returns false once it has tried too many.
  bool extend(unsigned dim, std::array<int64_t, 2> room) {
    if (dim == sizes.size()) {
      addIfUncovered(uses, currentUse(), [&](const auto &a, const auto &b) {
        return a.members >= b.members && a.summing == b.summing &&
               isNoHigher(a.tileShare, b.tileShare) &&
               isNoHigher(a.operandShare, b.operandShare);
      });
      return ++tried < mostTried;
    }
    for (const int64_t bound : choices[dim]) {
      if (bound > std::max(room[0], room[1]))
        break;
      bounds[dim] = double(bound);
      means[dim] = query.isAlone
                       ? double(sizes[dim]) /
                             double(llvm::divideCeilSigned(sizes[dim], bound))
                       : double(bound);
      if (bound == 1 && !extend(dim + 1, room))
        return false;
      for (unsigned axis = 0; bound > 1 && axis < room.size(); ++axis) {
        std::array<int64_t, 2> left = room;
        left[axis] /= bound;
        if (left[axis] > 0 && hasDim(query.rules.axisDims[axis], dim) &&
            !extend(dim + 1, left))
          return false;
      }
    }
    return true;
  }

  double productOver(DimMask dims, llvm::ArrayRef<double> values) const {
    double product = 1;
    for (const auto [dim, value] : llvm::enumerate(values))
      product *= hasDim(dims, dim) ? value : 1;
    return product;
  }

  ArrayUse currentUse() const {
    ArrayUse use{.members = productOver(everyDim, means)};
    if (query.keepsSums)
      use.summing = productOver(reuse.tensors[OutputSlot].idle, bounds);
    const Network &network = query.array.network;
    for (const Slot slot : allSlots) {
      const Reuse::Tensor &tensor = reuse.tensors[slot];
      const double share = 1 / productOver(tensor.idle, means);
      if (contains(network.shares | network.forwards, slot))
        use.tileShare[slot] = share;
      if (!contains(network.shares, slot))
        continue;
      // A sum of subscripts with a and b values has at least a + b - 1.
      use.operandShare[slot] = share;
      for (const IndexExpr &window : tensor.windows) {
        double distinct = 1;
        for (const IndexTerm &term : window) {
          distinct += means[term.dim] - 1;
          use.operandShare[slot] /= means[term.dim];
        }
        use.operandShare[slot] *= distinct;
      }
    }
    return use;
  }

  /// As if each tensor had the whole array to share it.
  ArrayUse idealUse() const {
    const auto most = [&](DimMask dims) {
      return std::min(double(query.array.shape[0]) *
                          double(query.array.shape[1]),
                      productOver(dims, llvm::to_vector_of<double>(sizes)));
    };
    ArrayUse use{most(everyDim), most(reuse.tensors[OutputSlot].idle)};
    for (const Slot slot : allSlots) {
      const Reuse::Tensor &tensor = reuse.tensors[slot];
      use.tileShare[slot] = 1 / most(tensor.idle);
      use.operandShare[slot] = 1 / most(tensor.idle | tensor.sliding);
    }
    return use;
  }

  const ArrayQuery &query;
  Reuse reuse;
  Sizes sizes;
  std::vector<std::vector<int64_t>> choices;
  /// For each dimension: its bound, and the mean of that over short tiles.
  llvm::SmallVector<double, 8> bounds, means;
  std::vector<ArrayUse> uses;
  unsigned tried = 0;
};

/// The loops just outside a tile leave one tensor in place for longest. Another
/// stays only for as long as they index neither, and then arrives whole.
class TileWalk {
public:
  TileWalk(const Problem &problem, double capacity, PerSlot<unsigned> bits)
      : reuse(problem), sizes(sizesOf(problem)), tile(sizes.size(), 1),
        capacity(capacity), bits(bits) {
    // All but the longest dimension of a window are taken to be free, which
    // covers whatever its tiles can share.
    for (const Slot slot : allSlots) {
      for (const IndexExpr &window : reuse.tensors[slot].windows) {
        const IndexTerm &longest =
            *llvm::max_element(window, [&](const auto &a, const auto &b) {
              return sizes[a.dim] < sizes[b.dim];
            });
        for (const IndexTerm &term : window)
          free[slot] |= term.dim == longest.dim ? 0 : dimBit(term.dim);
      }
      idle[slot] = reuse.tensors[slot].idle | free[slot];
    }
    for (const int64_t size : sizes)
      divisors.push_back(divisorsOf(size));
  }

  std::vector<ArrivalRates> run() {
    for (const Slot slot : allSlots) {
      stationary = slot;
      if (bits[slot] != 0 && fits() && !extend(0))
        return {ArrivalRates{}};
    }
    return rates;
  }

private:
  bool fits() const {
    double room = 0;
    for (const Slot slot : allSlots)
      room += reuse.footprint(slot, tile) * bits[slot];
    return room <= capacity;
  }

  /// The dimensions along which a larger tile saves arrivals of `slot`.
  DimMask savers(Slot slot) const {
    return bits[slot] == 0 ? 0 : idle[slot] & ~free[slot] & ~idle[stationary];
  }

  /// Returns false once it has tried too many.
  bool extend(unsigned dim) {
    if (dim == sizes.size()) {
      ArrivalRates each = {1, 1, 1};
      for (const Slot slot : allSlots)
        for (unsigned other = 0; other < sizes.size(); ++other)
          if (hasDim(idle[slot], other))
            each[slot] /=
                double((hasDim(savers(slot), other) ? tile : sizes)[other]);
      addIfUncovered(rates, each, isNoHigher);
      return ++tried < mostTried;
    }
    const bool matters = llvm::any_of(
        allSlots, [&](Slot slot) { return hasDim(savers(slot), dim); });
    for (const int64_t extent : divisors[dim]) {
      tile[dim] = extent;
      if (extent > 1 && (!matters || !fits()))
        break;
      if (!extend(dim + 1))
        return false;
    }
    tile[dim] = 1;
    return true;
  }

  Reuse reuse;
  Sizes sizes, tile;
  double capacity;
  PerSlot<unsigned> bits;
  PerSlot<DimMask> free = {}, idle = {};
  std::vector<std::vector<int64_t>> divisors;
  Slot stationary = InputSlot;
  std::vector<ArrivalRates> rates;
  unsigned tried = 0;
};
} // namespace

/// Appends the sizes and subscripts of `problem`.
static void addShape(const Problem &problem, std::vector<int64_t> &key) {
  key.reserve(key.size() + 64);
  key.push_back(int64_t(problem.dims.size()));
  for (const Dim &dim : problem.dims)
    key.push_back(dim.size);
  for (const std::vector<IndexExpr> &ranks : problem.index) {
    for (const IndexExpr &rank : ranks) {
      for (const auto [dim, coefficient] : rank)
        key.insert(key.end(), {dim, coefficient});
      key.push_back(-1);
    }
    key.push_back(-2);
  }
}

template <typename T, typename Make>
FloorTables::List<T> FloorTables::recall(std::map<Key, List<T>> &memo, Key key,
                                         Make make) {
  {
    const std::scoped_lock lock(mutex);
    if (const auto known = memo.find(key); known != memo.end())
      return known->second;
  }
  // Two threads may both make a list, so that neither waits.
  auto list = std::make_shared<const std::vector<T>>(make());
  const std::scoped_lock lock(mutex);
  constexpr size_t bytesOfEntry = 200;
  bytes += bytesOfEntry + key.capacity() * sizeof(int64_t) +
           list->capacity() * sizeof(T);
  if (bytes > mostBytes) {
    uses.clear();
    rates.clear();
    bytes = 0;
  }
  memo.emplace(std::move(key), list);
  return list;
}

FloorTables::List<ArrayUse> FloorTables::arrayUses(const Problem &problem,
                                                   const ArrayQuery &query) {
  const Array &array = query.array;
  Key key = {
      array.shape[0],         array.shape[1],          array.network.shares,
      array.network.forwards, query.rules.axisDims[0], query.rules.axisDims[1],
      query.isPerfect,        query.isAlone,           query.keepsSums};
  addShape(problem, key);
  for (unsigned dim = 0; dim < problem.dims.size(); ++dim) {
    llvm::append_range(key, query.rules.bounds[dim]);
    key.push_back(0);
  }
  return recall(uses, std::move(key), [&] {
    return SplitWalk(problem, query).run(canFactorize(problem));
  });
}

FloorTables::List<ArrivalRates>
FloorTables::arrivalRates(const Problem &problem, double capacity,
                          PerSlot<unsigned> bits) {
  Key key = {std::bit_cast<int64_t>(capacity), bits[0], bits[1], bits[2]};
  addShape(problem, key);
  return recall(rates, std::move(key), [&] {
    return canFactorize(problem) ? TileWalk(problem, capacity, bits).run()
                                 : std::vector<ArrivalRates>(1);
  });
}

} // namespace perf
