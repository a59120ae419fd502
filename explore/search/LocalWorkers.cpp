#include "explore/Explore.h"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <mutex>

namespace perf::explore {
namespace {

class LocalWorkers : public Workers {
public:
  LocalWorkers(const Sweep &sweep, const Evaluator &evaluator)
      : sweep(sweep), evaluator(evaluator) {}

  llvm::Error run(llvm::ArrayRef<Point> batch,
                  std::optional<llvm::ArrayRef<Score>> front,
                  const Sink &sink) override {
    Screen screen;
    if (front)
      screen = [&](const llvm::json::Object &bounds) {
        return isHopeless(sweep, bounds, *front);
      };

    std::atomic<size_t> next = 0;
    std::mutex mutex;
    std::optional<llvm::Error> failure;
    const auto work = [&] {
      for (size_t place = next++; place < batch.size(); place = next++) {
        // Without isolation, a point that waits for its own tasks could start
        // another, which may wait for what the first has yet to finish.
        Result result = tbb::this_task_arena::isolate(
            [&] { return evaluator.evaluate(batch[place], screen); });
        const std::scoped_lock lock(mutex);
        if (llvm::Error error = sink(place, std::move(result))) {
          next = batch.size();
          if (failure)
            llvm::consumeError(std::move(error));
          else
            failure.emplace(std::move(error));
        }
      }
    };
    tbb::task_group threads;
    for (int i = 1; i < tbb::this_task_arena::max_concurrency(); ++i)
      threads.run(work);
    threads.run_and_wait(work);
    return failure ? std::move(*failure) : llvm::Error::success();
  }

private:
  const Sweep &sweep;
  const Evaluator &evaluator;
};

} // namespace

std::unique_ptr<Workers> localWorkers(const Sweep &sweep,
                                      const Evaluator &evaluator) {
  return std::make_unique<LocalWorkers>(sweep, evaluator);
}

} // namespace perf::explore
