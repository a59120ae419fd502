// What the runs of similar scenarios share.

#ifndef PERF_PASSES_SYSTEM_SHELF_H
#define PERF_PASSES_SYSTEM_SHELF_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <any>
#include <memory>
#include <mutex>

namespace perf::systems {

/// Keeps what has been made, by name. It may be used from several threads at
/// once, and must outlive all that comes from it. Files are taken not to
/// change, and one path to mean one file.
class Shelf {
public:
  /// A copy of what `make` gave for `key`, which states all that it depends on.
  /// Errors are not kept. Without a shelf, it is `make()`.
  template <typename Make>
  static auto take(Shelf *shelf, llvm::StringRef key, Make make)
      -> decltype(make()) {
    using Value = typename decltype(make())::value_type;
    if (!shelf)
      return make();
    const std::shared_ptr<Slot> slot = shelf->slotOf(key);
    const std::scoped_lock lock(slot->mutex);
    if (!slot->value.has_value()) {
      auto made = make();
      if (!made)
        return made;
      slot->value = std::move(*made);
    }
    return std::any_cast<Value>(slot->value);
  }

private:
  struct Slot {
    std::mutex mutex;
    std::any value;
  };

  std::shared_ptr<Slot> slotOf(llvm::StringRef key) {
    constexpr size_t mostKept = 2048;
    const std::scoped_lock lock(mutex);
    if (slots.size() >= mostKept && !slots.contains(key))
      slots.clear();
    std::shared_ptr<Slot> &slot = slots[key];
    if (!slot)
      slot = std::make_shared<Slot>();
    return slot;
  }

  std::mutex mutex;
  llvm::StringMap<std::shared_ptr<Slot>> slots;
};

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_SHELF_H
