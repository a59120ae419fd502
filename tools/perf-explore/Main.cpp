// perf-explore SWEEP [--store=FILE] [--report=FILE]...

#include "explore/remote/Remote.h"
#include "support/Files.h"
#include "support/Inputs.h"
#include "tools/common/Checks.h"
#include "tools/common/Interrupt.h"
#include "tools/perf-explore/Flags.h"
#include "tools/perf-explore/ProgressLine.h"

#include "llvm/Support/InitLLVM.h"

#include <tbb/global_control.h>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using namespace perf;
using namespace perf::explore;

static Error writeDesign(const Flags &flags, const Sweep &sweep,
                         const Evaluator &evaluator) {
  const std::vector<std::string> names(flags.point.begin(), flags.point.end());
  Expected<Point> point =
      names.size() == 1 && !StringRef(names[0]).contains('=')
          ? pointWithId(sweep, names[0])
          : findPoint(sweep, names);
  if (!point)
    return point.takeError();
  Expected<std::string> design = evaluator.design(*point);
  if (!design)
    return design.takeError();
  return writeOutputs(OutputFile{flags.output, std::move(*design)});
}

static Expected<Exploration> search(const Flags &flags, const Sweep &sweep,
                                    const Evaluator &evaluator) {
  std::optional<Seconds> interval;
  if (!flags.progress.empty())
    if (Error error = readTime(flags.progress, "--progress").moveInto(interval))
      return error;
  catchInterrupts();
  std::unique_ptr<Workers> workers = localWorkers(sweep, evaluator);
  if (flags.scheduler.getNumOccurrences() > 0) {
    ClusterOptions cluster{
        flags.scheduler, {flags.sweep}, PERF_VERSION, wasInterrupted};
    for (const std::string &each : flags.overrides)
      cluster.arguments.push_back("--set=" + each);
    if (Error error = clusterWorkers(sweep, evaluator, std::move(cluster))
                          .moveInto(workers))
      return error;
  }
  ProgressLine line(interval);
  return explore::explore(
      sweep, evaluator, *workers,
      {.store = flags.store,
       .progress = [&](const Progress &progress) { line.show(progress); },
       .shouldStop = wasInterrupted});
}

static Error report(const Flags &flags, const SweepReport &report) {
  const Exploration &exploration = report.exploration;
  if (exploration.reused > 0)
    llvm::errs() << "note: " << exploration.reused << " of the results came "
                 << "from " << flags.store << "\n";
  if (!exploration.complete)
    llvm::errs() << "warning: interrupted; "
                 << (flags.store.empty()
                         ? "with --store=FILE, a sweep can be resumed\n"
                         : "the same command resumes the sweep\n");
  llvm::outs() << renderSummary(report);
  llvm::outs().flush();
  if (exploration.complete && report.count(Result::Evaluated) == 0 &&
      report.count(Result::Skipped) == 0)
    return makeError({flags.sweep}, "no point could be evaluated");
  std::vector<OutputFile> files;
  for (const std::string &path : flags.reports)
    files.push_back({path, llvm::cantFail(formFor(path))(report)});
  return writeOutputs(files);
}

static Error run(const Flags &flags) {
  if (Error error = checkFlags(flags))
    return error;
  std::optional<tbb::global_control> threadLimit;
  if (!flags.threads.empty()) {
    Expected<unsigned> count = readThreads(flags.threads);
    if (!count)
      return count.takeError();
    threadLimit.emplace(tbb::global_control::max_allowed_parallelism, *count);
  }
  const InputGuard guard;
  freezeInputs();
  Expected<Sweep> sweep = loadSweep(flags);
  if (!sweep)
    return sweep.takeError();
  Expected<std::unique_ptr<Evaluator>> evaluator =
      sweep->scenario ? evaluateDeployments(*sweep) : evaluateChips(*sweep);
  if (!evaluator)
    return evaluator.takeError();
  if (flags.worker)
    return serveWorker(*sweep, **evaluator, PERF_VERSION);
  if (!flags.point.empty())
    return writeDesign(flags, *sweep, **evaluator);
  Expected<Exploration> exploration = search(flags, *sweep, **evaluator);
  if (!exploration)
    return exploration.takeError();
  return report(flags, {*sweep, **evaluator, std::move(*exploration)});
}

int main(int argc, char **argv) {
  const llvm::InitLLVM init(argc, argv);
  // libLLVM has flags of these names, and a second of each would abort.
  for (const StringRef name : {"threads", "seed"})
    if (cl::Option *taken = cl::getRegisteredOptions().lookup(name))
      taken->removeArgument();
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &os) { os << "perf-explore " PERF_VERSION "\n"; });
  Error error = refuseOthersFlags({argv, argv + argc});
  if (!error) {
    cl::ParseCommandLineOptions(
        argc, argv,
        "Finds the best chips or deployments among those that a sweep "
        "describes.\n");
    error = run(flags);
  }
  if (error) {
    llvm::errs() << llvm::toString(std::move(error)) << "\n";
    return 1;
  }
  return 0;
}
