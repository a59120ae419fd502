#include "tools/common/Interrupt.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace perf {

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

void catchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = onInterrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

bool wasInterrupted() { return interruptTime != 0; }

} // namespace perf
