#include "tools/perf-explore/ProgressLine.h"

#include "tools/common/Interrupt.h"

#include <utility>

namespace perf::explore {

ProgressLine::ProgressLine(std::optional<Seconds> interval)
    : start(std::chrono::steady_clock::now()),
      onTerminal(llvm::errs().is_displayed()),
      interval(interval.value_or(Seconds(onTerminal ? 0.5 : 10))) {}

ProgressLine::~ProgressLine() {
  if (onTerminal && shown > Seconds())
    llvm::errs() << wipeLine;
}

/// "2 h 5 min", "3 min 20 s" or "12 s".
static std::string durationText(Seconds time) {
  const auto seconds = int64_t(std::ceil(time.value));
  if (seconds >= 3600)
    return llvm::formatv("{0} h {1} min", seconds / 3600, seconds / 60 % 60);
  if (seconds >= 60)
    return llvm::formatv("{0} min {1} s", seconds / 60, seconds % 60);
  return llvm::formatv("{0} s", seconds);
}

void ProgressLine::show(const Progress &progress) {
  constexpr size_t window = 40;
  const Seconds now(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count());
  const Sample sample{now, progress.done - progress.reused};
  // The pace of previews says nothing of that of evaluations.
  if (std::exchange(unseen, progress.unseen) > 0 || samples.empty())
    samples = {sample};
  if (now < shown + interval)
    return;
  shown = now;
  samples.push_back(sample);
  if (samples.size() > window)
    samples.pop_front();

  std::string line =
      llvm::formatv("{0} of {1} points", progress.done, progress.total);
  if (progress.reused > 0)
    line += llvm::formatv(", {0} from the store", progress.reused);
  if (wasInterrupted()) {
    line += "; stopping";
  } else if (unseen > 0) {
    line += llvm::formatv("; {0} still to be bounded", unseen);
  } else if (const size_t done = samples.back().done - samples.front().done) {
    const Seconds each = (now - samples.front().time) / double(done);
    line += "; about " +
            durationText(each * double(progress.total - progress.done)) +
            " left, or less if more are skipped";
  }
  llvm::errs() << (onTerminal ? wipeLine + line : line + "\n");
}

} // namespace perf::explore
