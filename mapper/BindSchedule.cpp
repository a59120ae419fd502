#include "mapper/BindSchedule.h"

#include "cost-models/loop-nest/Tile.h"
#include "cost-models/loop-nest/Verify.h"
#include "mapper/Schedules.h"
#include "support/QuantityText.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace perf {

static SlotMask homesAt(const Accelerator &arch, unsigned stage) {
  SlotMask homes = 0;
  for (const Slot slot : allSlots)
    if (arch.home(slot) == stage)
      homes |= maskOf(slot);
  return homes;
}

/// The stage after `stage`, past memories that hold only whole tensors.
static std::optional<unsigned> nextStage(const Accelerator &arch,
                                         unsigned stage) {
  while (++stage < arch.stages.size())
    if (arch.array(stage) || arch.memory(stage)->holds != homesAt(arch, stage))
      return stage;
  return std::nullopt;
}

static std::optional<unsigned> nextMemory(const Accelerator &arch,
                                          unsigned stage) {
  std::optional<unsigned> next = nextStage(arch, stage);
  while (next && arch.array(*next))
    next = nextStage(arch, *next);
  return next;
}

std::optional<unsigned> firstTileMemory(const Accelerator &arch) {
  return nextMemory(arch, 0);
}

namespace {

/// Builds the mapping of one schedule, with one factor in the weight slot.
class Binder {
public:
  Binder(const Problem &problem, const Accelerator &arch, unsigned weight,
         const Schedule &schedule)
      : problem(problem), arch(arch), weight(weight), loops(schedule.loops),
        storage(schedule.storage), origins(arch.stages.size()) {
    mapping.stages.resize(arch.stages.size());
  }

  Expected<Mapping> run(const SearchOptions &options) {
    for (auto step : {&Binder::countTrips, &Binder::findMemories,
                      &Binder::placeLoops, &Binder::placeTiles})
      if (Error error = (this->*step)())
        return error;
    if (Error error = searchTile(options))
      return error;
    if (Error error = verifyMapping(problem, arch, mapping))
      return error;
    return std::move(mapping);
  }

private:
  Error fail(const std::string &cause) const {
    return makeError({}, "the schedule of " + problem.name + " " + cause);
  }
  Error countTrips();
  Expected<unsigned> findStage(StringRef name) const;
  Error findMemories();
  Error placeNamed(size_t index, unsigned &stage);
  void spread(size_t index, unsigned memory, unsigned array);
  Error placeLoops();
  Error placeTiles();
  Error checkRoom(unsigned stage);
  Accelerator roomLeft(bool keepsRules) const;
  Error searchTile(SearchOptions options);

  void add(unsigned stage, size_t index, int64_t bound, unsigned axis = 0) {
    if (bound == 1)
      return;
    mapping.stages[stage].loops.push_back({loops[index].dim, bound, axis});
    origins[stage].push_back(index);
  }
  /// How often the loops on `axis` of an array could be repeated along it.
  int64_t roomOn(unsigned stage, unsigned axis) const {
    int64_t room = arch.array(stage)->shape[axis];
    for (const Loop &loop : mapping.stages[stage].loops)
      room /= loop.axis == axis ? loop.bound : 1;
    return room;
  }
  unsigned roomiestAxis(unsigned stage) const {
    return roomOn(stage, 1) > roomOn(stage, 0) ? 1 : 0;
  }
  /// Whether the schedule, not the search, says what memory `stage` keeps.
  bool decides(unsigned stage) const {
    return arch.memory(stage) && (stage <= open || storage.isComplete);
  }

  const Problem &problem;
  const Accelerator &arch;
  unsigned weight;
  llvm::ArrayRef<ScheduleLoop> loops;
  const TileStorage &storage;
  /// One for each loop.
  std::vector<int64_t> trips;
  /// What the loops leave of each dimension.
  std::vector<int64_t> tile;
  /// The stage of each of `storage.tiles`.
  std::vector<unsigned> memories;
  /// For each loop of each stage, its place in `loops`.
  std::vector<std::vector<size_t>> origins;
  /// The outermost stage that the tile's own loops may take.
  unsigned open = 0;
  Mapping mapping;
};

} // namespace

Error Binder::countTrips() {
  for (const Dim &dim : problem.dims)
    tile.push_back(dim.size);
  std::vector<int64_t> spans;
  for (const ScheduleLoop &loop : loops) {
    if (loop.dim >= tile.size() || loop.step < 1)
      return fail(formatv("has a loop over dimension {0} in steps of {1}; "
                          "give a dimension below {2}, and a step from 1",
                          loop.dim, loop.step, tile.size()));
    spans.push_back(tile[loop.dim]);
    tile[loop.dim] = std::min(tile[loop.dim], loop.step);
  }
  // A mapping's steps are multiples of those inside them.
  std::vector<int64_t> inside = tile;
  trips.resize(loops.size());
  for (size_t index = loops.size(); index-- > 0;) {
    int64_t &step = inside[loops[index].dim];
    trips[index] = llvm::divideCeilSigned(spans[index], step);
    if (llvm::MulOverflow(step, trips[index], step))
      return fail("spans 2^63 points or more; use steps that divide");
  }
  return Error::success();
}

Expected<unsigned> Binder::findStage(StringRef name) const {
  std::vector<StringRef> names;
  unsigned memoriesSeen = 0;
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    names.emplace_back(arch.stageName(stage));
    if (name == names.back() ||
        (arch.memory(stage) && name == std::to_string(memoriesSeen++)))
      return stage;
  }
  return fail(formatv("names the level '{0}', which '{1}' lacks; {2}", name,
                      arch.name, suggest(name, names)));
}

Error Binder::findMemories() {
  PerSlot<unsigned> latest = {0, 0, 0};
  for (const KeptTile &kept : storage.tiles) {
    const Slot slot = slotOf(kept.operand, weight);
    std::optional<unsigned> stage = latest[slot];
    if (kept.memory.empty()) {
      do
        stage = nextMemory(arch, *stage);
      while (stage && !contains(arch.memory(*stage)->holds, slot));
    } else if (Error error = findStage(kept.memory).moveInto(stage)) {
      return error;
    }
    if (!stage || !arch.memory(*stage))
      return fail(formatv("keeps a tile of its {0} where '{1}' has no memory "
                          "for it; name one that holds it",
                          slotName(slot), arch.name));
    memories.push_back(latest[slot] = *stage);
  }
  return Error::success();
}

Error Binder::placeNamed(size_t index, unsigned &stage) {
  StringRef name = loops[index].level;
  std::optional<unsigned> axis;
  if (name.consume_back(".x"))
    axis = 0;
  else if (name.consume_back(".y"))
    axis = 1;
  Expected<unsigned> named = findStage(name);
  if (!named)
    return named.takeError();
  if (*named < stage)
    return fail(formatv("has a loop in '{0}' inside one in '{1}'; order the "
                        "loops as the spec orders its levels",
                        name, arch.stageName(stage)));
  stage = *named;
  if (axis && !arch.array(stage))
    return fail(
        formatv("gives an axis of '{0}', which is a memory; drop it", name));
  add(stage, index, trips[index],
      arch.array(stage) ? axis.value_or(roomiestAxis(stage)) : 0);
  return Error::success();
}

/// Runs as many trips at once as fit `array`, and the rest in turn in `memory`.
void Binder::spread(size_t index, unsigned memory, unsigned array) {
  const unsigned axis = roomiestAxis(array);
  const bool mayPad =
      llvm::none_of(loops.take_front(index), [&](const ScheduleLoop &outer) {
        return outer.dim == loops[index].dim;
      });
  int64_t width = std::clamp<int64_t>(roomOn(array, axis), 1, trips[index]);
  while (!mayPad && trips[index] % width != 0)
    --width;
  const int64_t turns = llvm::divideCeilSigned(trips[index], width);
  add(memory, index, turns);
  add(array, index, llvm::divideCeilSigned(trips[index], turns), axis);
}

Error Binder::placeLoops() {
  // The latest memory, and the latest stage, which may be an array inside it.
  unsigned memory = 0, stage = 0;
  std::vector<unsigned> band;
  const auto enter = [&](unsigned next) {
    memory = stage = next;
    band.clear();
  };
  for (size_t index = 0; index <= loops.size(); ++index) {
    const bool isNamed = index < loops.size() && !loops[index].level.empty();
    unsigned innermost = arch.stages.size();
    for (const auto [kept, where] : llvm::zip(storage.tiles, memories)) {
      if (std::min<size_t>(kept.at, loops.size()) > index)
        innermost = std::min(innermost, where);
      else if (where > stage && !isNamed)
        enter(where);
    }
    if (index == loops.size() || (trips[index] == 1 && !isNamed))
      continue;
    const ScheduleLoop &loop = loops[index];
    if (isNamed) {
      if (Error error = placeNamed(index, stage))
        return error;
      if (arch.memory(stage) && stage != memory)
        enter(stage);
      band.push_back(loop.dim);
      continue;
    }
    const bool repeats = llvm::is_contained(band, loop.dim);
    const std::optional<unsigned> inner = nextMemory(arch, stage);
    // Only a parallel loop leads into an array.
    if (inner && *inner < innermost &&
        (stage == memory ? repeats && inner == nextStage(arch, stage)
                         : repeats || !loop.parallel))
      enter(*inner);
    const std::optional<unsigned> array =
        stage == memory ? nextStage(arch, stage) : stage;
    if (loop.parallel && array && arch.array(*array) && *array < innermost)
      spread(index, memory, stage = *array);
    else
      add(memory, index, trips[index]);
    band.push_back(loop.dim);
  }
  open = stage == 0 ? nextStage(arch, 0).value_or(0) : stage;
  return Error::success();
}

/// Settles the memory's buffering too, if the spec leaves a choice.
Error Binder::checkRoom(unsigned stage) {
  const Memory &memory = *arch.memory(stage);
  Mapping whole = mapping;
  for (const auto [dim, size] : llvm::enumerate(tile))
    whole.stages[open].loops.push_back({unsigned(dim), size});
  StageMapping &placed = mapping.stages[stage];
  double bits = 0, second = 0;
  std::vector<std::string> parts;
  for (const Slot slot : allSlots) {
    // The verifier knows the size of a compressed tile.
    if (!contains(placed.keep, slot) || memory.sparse.formats[slot])
      continue;
    const int64_t elements = tileElements(problem, arch, whole, stage, slot);
    const unsigned width = problem.bitsIn(memory, slot);
    bits += double(elements) * width;
    second += arch.home(slot) == stage ? 0 : double(elements) * width;
    parts.push_back(
        formatv("{0} {1} x {2} bits", slotName(slot), elements, width));
  }
  const double room = stage == 0 || !memory.capacityBits
                          ? std::numeric_limits<double>::infinity()
                          : double(*memory.capacityBits);
  if (placed.buffering == Buffering::Either)
    placed.buffering =
        bits + second <= room ? Buffering::Double : Buffering::Single;
  const bool twice = placed.buffering == Buffering::Double;
  bits += twice ? second : 0;
  if (bits <= room)
    return Error::success();
  return makeError(
      {}, formatv("a tile of {0} does not fit '{1}': it needs {2} ({3}{4}), "
                  "and '{1}' holds {5}; use smaller tiles",
                  problem.name, memory.name, formatQuantity(Bytes(bits / 8)),
                  llvm::join(parts, ", "), twice ? ", double-buffered" : "",
                  formatQuantity(Bytes(room / 8)))
              .str());
}

Error Binder::placeTiles() {
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    if (!decides(stage))
      continue;
    StageMapping &placed = mapping.stages[stage];
    placed.buffering = arch.memory(stage)->buffering;
    placed.keep = storage.isComplete || llvm::is_contained(memories, stage)
                      ? homesAt(arch, stage)
                      : arch.memory(stage)->holds;
    for (const auto [kept, where] : llvm::zip(storage.tiles, memories)) {
      if (where != stage)
        continue;
      const Slot slot = slotOf(kept.operand, weight);
      placed.keep |= maskOf(slot);
      placed.depth[slot] =
          llvm::lower_bound(origins[stage], kept.at) - origins[stage].begin();
      if (kept.buffering != Buffering::Either)
        placed.buffering = kept.buffering;
    }
    if (Error error = checkRoom(stage))
      return error;
  }
  return Error::success();
}

/// The hardware as the tile's own loops find it.
Accelerator Binder::roomLeft(bool keepsRules) const {
  Accelerator left = arch;
  llvm::erase_if(left.constraints, [&](const Constraint &constraint) {
    if (std::holds_alternative<KeepRule>(constraint.rule))
      return decides(constraint.stage);
    return !keepsRules ||
           (constraint.stage < open &&
            !std::holds_alternative<RequireRule>(constraint.rule));
  });
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    if (auto *array = std::get_if<Array>(&left.stages[stage])) {
      for (const unsigned axis : {0, 1})
        array->shape[axis] =
            stage < open ? 1 : std::max<int64_t>(roomOn(stage, axis), 1);
      continue;
    }
    const SourceLoc &loc = arch.stageLoc(stage);
    if (stage < open)
      for (const StringRef role : allRoles)
        left.constraints.push_back({stage, BoundRule{role.str(), 1}, loc});
    if (!decides(stage))
      continue;
    const StageMapping &placed = mapping.stages[stage];
    auto &memory = std::get<Memory>(left.stages[stage]);
    memory.buffering = placed.buffering;
    for (const Slot slot : allSlots)
      if (contains(memory.holds, slot))
        left.constraints.push_back(
            {stage, KeepRule{slot, contains(placed.keep, slot)}, loc});
  }
  return left;
}

Error Binder::searchTile(SearchOptions options) {
  if (storage.isComplete &&
      llvm::all_of(tile, [](int64_t size) { return size == 1; }))
    return Error::success();
  Problem part = problem;
  part.name = "a tile of " + problem.name;
  for (const auto [dim, size] : llvm::zip_equal(part.dims, tile))
    dim.size = size;
  // Padding would move the tiles that follow.
  options.mapspace.factors = Mapspace::Factors::Perfect;
  options.maxLatency.reset();
  options.maxEnergy.reset();
  // Loops on chip choose the dataflow, as a mapping that is written out does.
  const bool overrules = llvm::any_of(
      llvm::drop_begin(origins), [](const auto &own) { return !own.empty(); });
  const bool explains = options.explainsFailure;
  options.explainsFailure &= !overrules;
  Expected<SearchResult> found = findBestMapping(part, roomLeft(true), options);
  if (!found && overrules) {
    llvm::consumeError(found.takeError());
    options.explainsFailure = explains;
    found = findBestMapping(part, roomLeft(false), options);
  }
  if (!found)
    return found.takeError();
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    StageMapping &placed = mapping.stages[stage];
    const StageMapping &inner = found->mapping.stages[stage];
    if (stage > open && !decides(stage))
      placed = inner;
    else
      placed.loops.append(inner.loops);
  }
  return Error::success();
}

Expected<Mapping> bindSchedule(const Problem &problem, const Accelerator &arch,
                               unsigned weight, const Schedule &schedule,
                               const SearchOptions &options) {
  return Binder(problem, arch, weight, schedule).run(options);
}

} // namespace perf
