// Asks Z3 whether any point in a box meets a sweep's conditions.

#ifndef PERF_EXPLORE_SWEEP_SOLVER_H
#define PERF_EXPLORE_SWEEP_SOLVER_H

#include "explore/sweep/Tree.h"

namespace perf::explore {

class Solver {
public:
  /// Every condition must be bound. `sweep` must outlive the solver.
  explicit Solver(const Sweep &sweep);
  ~Solver();

  /// Those of `conditions` that Z3 needed to prove that no point in `box` meets
  /// them all. None if there is such a point, or if it found no proof.
  std::optional<std::vector<unsigned>>
  refute(const Box &box, llvm::ArrayRef<unsigned> conditions);

  /// So far, in Z3's own count, which is the same on every run.
  uint64_t work() const { return spent; }

private:
  struct Encoding;
  const Sweep &sweep;
  /// Made for the first question.
  std::unique_ptr<Encoding> encoding;
  uint64_t spent = 0;
  /// The work for one question. It doubles whenever it is not enough.
  unsigned effort = 100'000;
  bool gaveUp = false;
};

} // namespace perf::explore

#endif // PERF_EXPLORE_SWEEP_SOLVER_H
