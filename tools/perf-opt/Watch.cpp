#include "tools/perf-opt/Watch.h"

#include "tools/common/Interrupt.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <utility>

namespace perf {

constexpr Seconds firstDraw(0.5);
constexpr Seconds drawInterval(0.2);

Watch::Watch(std::optional<Seconds> timeLimit, const std::atomic<bool> *stop)
    : start(std::chrono::steady_clock::now()), timeLimit(timeLimit), stop(stop),
      onTerminal(llvm::errs().is_displayed()), nextDraw(firstDraw) {}

bool Watch::interrupted() const {
  return stop ? stop->load() : wasInterrupted();
}

Seconds Watch::elapsed() const {
  return Seconds(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count());
}

void Watch::draw(Seconds now) {
  if (!onTerminal || now < nextDraw.load() || searchesDone == searches)
    return;
  nextDraw = now + drawInterval;
  drawn = true;
  llvm::errs() << wipeLine << (doubling ? "Doubling: " : "Searching: ")
               << searchesDone << " of " << searches
               << (doubling ? " resources, " : " distinct layers, ")
               << llvm::format("%.1f s", now.value)
               << (interrupted() ? "; stopping"
                                 : "; Ctrl-C takes the best so far");
}

void Watch::progress(size_t done, size_t total) { count(done, total, false); }

void Watch::doubled(size_t done, size_t total) { count(done, total, true); }

void Watch::count(size_t done, size_t total, bool ofResources) {
  const std::scoped_lock lock(mutex);
  if (done == 0 && !stop)
    catchInterrupts();
  searchesDone = done;
  searches = total;
  doubling = ofResources;
  draw(elapsed());
  if (done == total && std::exchange(drawn, false))
    llvm::errs() << wipeLine;
}

bool Watch::shouldStop() {
  const Seconds now = elapsed();
  if (onTerminal && now >= nextDraw.load()) {
    const std::scoped_lock lock(mutex);
    draw(now);
  }
  return interrupted() || (timeLimit && now >= *timeLimit);
}

} // namespace perf
