// Everything that a spec asks of a mapping, in parts that can be named.

#ifndef PERF_MAPPER_CONSTRAINTS_DEMANDS_H
#define PERF_MAPPER_CONSTRAINTS_DEMANDS_H

#include "mapper/Mapspace.h"
#include "mapper/constraints/Binding.h"

namespace perf::constraints {

struct Demand {
  enum Kind : uint8_t {
    Capacity,  ///< The tiles fit a memory.
    Axis,      ///< The bounds fit one axis of an array.
    Dedicated, ///< A memory keeps a slot that its `holds` lists.
    Rule,
  };
  Kind kind = Rule;
  unsigned stage = 0;
  /// The axis or the slot.
  unsigned index = 0;
  const Constraint *constraint = nullptr;
  SourceLoc loc;
  Formula condition;
  /// The bits of a `Capacity`, or the instances of an `Axis`, that are in use.
  Formula used;
};

/// The demands that bind this layer, hardware first.
std::vector<Demand> demandsOf(const Binding &binding, const Mapspace &mapspace);

/// What no small change could lift: a slot stays in its home, and out of the
/// memories that cannot hold it; and a memory's whole tile is that of some slot
/// that it keeps.
Formula fixedKeeps(const Accelerator &arch);

/// A clause, such as "R is fixed to 1 in 'dram'".
std::string describe(const Demand &demand, const Accelerator &arch);

} // namespace perf::constraints

#endif // PERF_MAPPER_CONSTRAINTS_DEMANDS_H
