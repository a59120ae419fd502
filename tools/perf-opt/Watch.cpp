#include "tools/perf-opt/Watch.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <ctime>
#include <utility>

namespace perf {

constexpr Seconds firstDraw(0.5);
constexpr Seconds drawInterval(0.2);
constexpr const char *wipeLine = "\r\033[K";

/// When the first interrupt came, in milliseconds; 0 before that.
static std::atomic<int64_t> interruptTime = 0;

static void onInterrupt(int signal) {
  // A wrapper such as `timeout` may pass one interrupt on twice.
  constexpr int64_t echoMilliseconds = 50;
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const int64_t now = 1 + clock.tv_sec * 1000 + clock.tv_nsec / 1'000'000;
  int64_t first = 0;
  if (interruptTime.compare_exchange_strong(first, now) ||
      now - first < echoMilliseconds)
    return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

static void catchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = onInterrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

Watch::Watch(std::optional<Seconds> timeLimit, const std::atomic<bool> *stop)
    : start(std::chrono::steady_clock::now()), timeLimit(timeLimit), stop(stop),
      onTerminal(llvm::errs().is_displayed()), nextDraw(firstDraw) {}

bool Watch::interrupted() const {
  return stop ? stop->load() : interruptTime != 0;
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
