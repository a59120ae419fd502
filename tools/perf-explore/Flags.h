// The flags of perf-explore, and the sweep that they name.

#ifndef PERF_TOOLS_PERF_EXPLORE_FLAGS_H
#define PERF_TOOLS_PERF_EXPLORE_FLAGS_H

#include "explore/reports/Reports.h"

#include "llvm/Support/CommandLine.h"

namespace perf::explore {

namespace cl = llvm::cl;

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

/// Fails on a flag of perf-opt, for which the nearest of ours would be bad
/// advice.
llvm::Error refuseOthersFlags(llvm::ArrayRef<char *> arguments);

/// Fails on flags that clash, and on outputs that cannot be written.
llvm::Error checkFlags(const Flags &flags);

using Form = std::string (*)(const SweepReport &);
/// What renders the report at `path`, by its extension.
llvm::Expected<Form> formFor(llvm::StringRef path);

/// Each flag of the search stands for the file's key of its name.
llvm::Expected<Sweep> loadSweep(const Flags &flags);

} // namespace perf::explore

#endif // PERF_TOOLS_PERF_EXPLORE_FLAGS_H
