// perf-explore SWEEP [--store=FILE] [--report=FILE]...

#include "explore/remote/Remote.h"
#include "explore/reports/Reports.h"
#include "support/Files.h"
#include "support/Inputs.h"
#include "tools/common/Checks.h"
#include "tools/common/Interrupt.h"
#include "tools/perf-explore/ProgressLine.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

#include <tbb/global_control.h>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using namespace perf;
using namespace perf::explore;
namespace cl = llvm::cl;

namespace {

struct Flags {
  using Text = cl::opt<std::string>;
  using Texts = cl::list<std::string>;
  cl::OptionCategory category{"perf-explore options"};
  const cl::cat own{category};

  Text sweep{cl::Positional, cl::Required, own, cl::desc("SWEEP")};
  Text store{"store", own, cl::value_desc("FILE"),
             cl::desc("Keep results in this SQLite file, and resume from it")};
  Texts reports{"report", own, cl::value_desc("FILE"),
                cl::desc("Write a .json, .csv or .html report")};
  Texts overrides{"set", own, cl::value_desc("KEY=VALUE"),
                  cl::desc("Override a key of the spec or the scenario")};
  Text search{"search", own, cl::value_desc("NAME"),
              cl::desc("exact, exhaustive or evolutionary")};
  Text seed{"seed", own, cl::value_desc("N"),
            cl::desc("The seed of an evolutionary search")};
  Text evaluations{"evaluations", own, cl::value_desc("N"),
                   cl::desc("The points that an evolutionary search tries")};
  Texts point{"point", own, cl::value_desc("ID|KEY=VALUE"),
              cl::desc("Write this point as a spec or a scenario, and search "
                       "nothing")};
  Text output{"o", own, cl::init("-"), cl::value_desc("FILE"),
              cl::desc("Where --point writes")};
  Text scheduler{"scheduler", own, cl::value_desc("ADDRESS"),
                 cl::desc("Evaluate the points on this Dask cluster")};
  Text threads{"threads", own, cl::value_desc("N"),
               cl::desc("Default: all cores. It never changes the result")};
  Text progress{"progress", own, cl::value_desc("TIME"),
                cl::desc("The time between two lines of progress")};
  cl::opt<bool> worker{"worker", own,
                       cl::desc("Evaluate the points that standard input "
                                "names, as JSON lines")};
};

using Form = std::string (*)(const SweepReport &);

} // namespace

static Expected<Form> formFor(StringRef path) {
  const std::string extension = llvm::sys::path::extension(path).lower();
  if (extension == ".json")
    return renderJson;
  if (extension == ".csv")
    return renderCsv;
  if (extension == ".html" || extension == ".htm")
    return renderHtml;
  return makeError({path.str()},
                   "a report's name must end in .json, .csv or .html");
}

static Error checkFlags(const Flags &flags) {
  if (flags.output.getNumOccurrences() > 0 && flags.point.empty())
    return makeError({"-o"}, "writes the design that --point names; for a "
                             "report, give --report=" +
                                 flags.output);
  if (!flags.point.empty() && (!flags.reports.empty() || flags.worker))
    return makeError({"--point"}, "searches nothing, so it makes no report; "
                                  "run it on its own, with -o FILE");
  for (const std::string &path : flags.reports) {
    if (Error error = formFor(path).takeError())
      return error;
    if (Error error = checkFolder(path))
      return error;
    if (path == flags.store || llvm::sys::fs::equivalent(path, flags.store))
      return makeError({path}, "the report would overwrite the store");
  }
  if (llvm::sys::fs::equivalent(flags.output, flags.store))
    return makeError({flags.output}, "the design would overwrite the store");
  return Error::success();
}

/// If `assignment` is to a key of `vary`, leaves that key its one value.
static Expected<bool> pin(YamlNode &root, StringRef assignment) {
  const auto [key, text] = assignment.split('=');
  YamlNode *vary = root.find("vary");
  YamlNode *values = vary ? vary->find(key.trim()) : nullptr;
  if (!values)
    return false;
  Expected<YamlNode> value = parseYaml(text, "--set " + assignment.str());
  if (!value)
    return value.takeError();
  values->kind = YamlNode::List;
  values->children = {std::move(*value)};
  return true;
}

/// Each flag of the search stands for the file's key of its name.
static Expected<Sweep> loadSweep(const Flags &flags) {
  if (!llvm::sys::fs::exists(flags.sweep))
    return makeError({flags.sweep},
                     "there is no such file; a sweep is a YAML file, which "
                     "names its 'arch' and 'workloads', or its 'scenario'");
  Expected<YamlNode> root = readYamlFile(flags.sweep);
  if (!root)
    return root.takeError();
  for (const Flags::Text *flag :
       {&flags.search, &flags.seed, &flags.evaluations})
    if (flag->getNumOccurrences() > 0 && root->kind == YamlNode::Map) {
      YamlNode value{YamlNode::Scalar, {"--" + flag->ArgStr.str()}, *flag};
      value.keyLoc = value.loc;
      root->set(flag->ArgStr, std::move(value));
    }
  std::vector<std::string> overrides;
  for (const std::string &assignment : flags.overrides) {
    Expected<bool> pinned = pin(*root, assignment);
    if (!pinned)
      return pinned.takeError();
    if (!*pinned)
      overrides.push_back(assignment);
  }
  Expected<Sweep> sweep = readSweep(*root, flags.sweep);
  if (sweep)
    llvm::append_range(sweep->settings.overrides, overrides);
  return sweep;
}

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

/// For these, the nearest of our own flags would be bad advice.
static Error refuseOthersFlags(llvm::ArrayRef<char *> arguments) {
  for (const StringRef argument : arguments) {
    const StringRef flag = argument.split('=').first;
    if (llvm::is_contained({"--arch", "--scenario", "--objective", "--mapspace",
                            "--dataflow", "--fusion", "--profile", "--dim",
                            "--precision", "--phase", "--density"},
                           flag))
      return makeError({flag.str()}, "this is perf-opt's flag; give '" +
                                         flag.drop_front(2) +
                                         "' in the sweep's file");
    if (flag == "--bottlenecks")
      return makeError({flag.str()},
                       "this is perf-opt's flag; --report=FILE.html shows the "
                       "bottlenecks of the best designs");
  }
  return Error::success();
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
