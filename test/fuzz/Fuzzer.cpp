// What libFuzzer calls. A target is a corpus, whose bundles name their readers.

#include "test/fuzz/Mutate.h"
#include "test/fuzz/Readers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <cstdio>
#include <sys/time.h>

using namespace perf::fuzz;
using llvm::StringRef;

/// Of CPU time, which a busy machine does not stretch. The sanitizers make the
/// readers some fifteen times slower.
constexpr time_t secondsForOneInput = 30;

static void limitTime(time_t seconds) {
  const itimerval timer{{}, {seconds, 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

/// A loop of up to 100,000 steps may rightly be unrolled, which takes seconds.
static bool unrollsAtLength(StringRef dim) {
  int64_t steps = 0;
  return dim.consume_front("loop=") && !dim.trim().getAsInteger(10, steps) &&
         steps > 1000 && steps <= 100'000;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose the names.
extern "C" int LLVMFuzzerInitialize(int * /*argc*/, char *** /*argv*/) {
  enterScratchFolder();
  // An input may name "-" as a file.
  require(std::freopen("/dev/null", "r", stdin) != nullptr,
          "standard input is empty");
  std::signal(SIGPROF, [](int) { std::abort(); });
  // A limit on CPU time ends the run in order, with its counts.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const StringRef bytes = llvm::toStringRef(llvm::ArrayRef(data, size));
  const std::optional<Bundle> bundle = Bundle::parse(bytes);
  if (!bundle || bytes.contains("/dev/") || bytes.contains("/proc/") ||
      llvm::any_of(bundle->all("dim"), unrollsAtLength))
    return -1;
  limitTime(secondsForOneInput);
  if (llvm::Error error = read(*bundle))
    require(!toString(std::move(error)).empty(), "an error has a message");
  limitTime(0);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::optional<Bundle> bundle =
      Bundle::parse(llvm::toStringRef(llvm::ArrayRef(data, size)));
  if (!bundle)
    return size;
  mutate(*bundle, seed);
  const std::string bytes = bundle->str();
  if (bytes.size() > maxSize)
    return size;
  llvm::copy(bytes, data);
  return bytes.size();
}
// NOLINTEND(readability-identifier-naming)
