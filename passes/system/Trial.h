// A scenario as one of many in a search: loaded, but not yet run.

#ifndef PERF_PASSES_SYSTEM_TRIAL_H
#define PERF_PASSES_SYSTEM_TRIAL_H

#include "cost-models/Graph.h"
#include "passes/system/Shelf.h"
#include "workloads/scenario/Scenario.h"

#include "llvm/Support/JSON.h"

namespace perf::systems {

struct Trial {
  /// Why the degrees do not suit the devices, the model or the batch. If they
  /// do not, neither `bounds` nor `report` may be called.
  std::string misfit;
  int64_t devices = 1;
  /// Of training: the samples in a step, and the tokens of each.
  int64_t globalBatch = 0, tokensPerSample = 0;
  /// Of serving with a target: the share of the requests that must meet it.
  std::optional<double> targetShare;

  /// The whole model on one sample. `infer` has none.
  std::function<llvm::Expected<Graph>()> model;
  /// Keys of the report, each with a figure that the true one cannot beat.
  std::function<llvm::json::Object()> bounds = [] {
    return llvm::json::Object();
  };
  /// The JSON report of the main run, with no search for a remedy. It may lack
  /// the ops. Unless `intervals`, those of serving span one seed.
  std::function<llvm::Expected<llvm::json::Object>(bool intervals)> report;
};

/// Each fails if an input cannot be loaded. The trial refers to both arguments.
llvm::Expected<Trial> tryTraining(const scenario::Scenario &scenario,
                                  Shelf &shelf);
llvm::Expected<Trial> tryServing(const scenario::Scenario &scenario,
                                 Shelf &shelf);
llvm::Expected<Trial> tryInference(const scenario::Scenario &scenario,
                                   Shelf &shelf);

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_TRIAL_H
