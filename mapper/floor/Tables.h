// The reuse that one array or one memory can give a problem at best. It does
// not depend on prices or rates, so neighbouring designs share it.

#ifndef PERF_MAPPER_FLOOR_TABLES_H
#define PERF_MAPPER_FLOOR_TABLES_H

#include "mapper/AllowedSpace.h"

#include <map>
#include <memory>
#include <mutex>

namespace perf {

/// What one way to spread loops over an array achieves.
struct ArrayUse {
  /// The mean number of members at work.
  double members = 1;
  /// The members that add to one output; at most that, if uses were merged.
  double summing = 1;
  /// The share of the members' traffic that multicast or reduction leaves, if
  /// they take the tensor into a memory, and if straight into the MACs.
  PerSlot<double> tileShare = {1, 1, 1}, operandShare = {1, 1, 1};

  /// Makes this as good as `other` in every way.
  void merge(const ArrayUse &other);
};

struct ArrayQuery {
  const Array &array;
  const StageRules &rules;
  /// Bounds divide their dimensions.
  bool isPerfect = true;
  /// The chip has no other array.
  bool isAlone = true;
  /// A memory inside it can hold sums, so `ArrayUse::summing` matters.
  bool keepsSums = true;
};

/// The elements that arrive in a memory for each MAC, or fewer.
using ArrivalRates = PerSlot<double>;

/// May be used from several threads at once. It takes at most about 100 MB.
class FloorTables {
public:
  template <typename T> using List = std::shared_ptr<const std::vector<T>>;

  /// For each split that the mapper may try, one use that is no worse. Those
  /// with the most members are first.
  List<ArrayUse> arrayUses(const Problem &problem, const ArrayQuery &query);

  /// For each tile that divides `problem` and fits `capacity` bits, and each
  /// order of the loops outside it, rates that are no higher. `bits` are the
  /// widths of the elements, or 0 for a tensor that does not arrive.
  List<ArrivalRates> arrivalRates(const Problem &problem, double capacity,
                                  PerSlot<unsigned> bits);

private:
  using Key = std::vector<int64_t>;
  template <typename T, typename Make>
  List<T> recall(std::map<Key, List<T>> &memo, Key key, Make make);

  std::mutex mutex;
  std::map<Key, List<ArrayUse>> uses;
  std::map<Key, List<ArrivalRates>> rates;
  size_t bytes = 0;
};

} // namespace perf

#endif // PERF_MAPPER_FLOOR_TABLES_H
