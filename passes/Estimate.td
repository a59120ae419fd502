#ifndef PERF_PASSES_ESTIMATE_TD
#define PERF_PASSES_ESTIMATE_TD

include "mlir/Pass/PassBase.td"

class TextOption<string member, string flag, string help>
    : Option<member, flag, "std::string", "", help>;

defvar specOptions = [
  TextOption<"arch", "arch", "A catalog spec, or a spec's file">,
  ListOption<"overrides", "set", "std::string",
             "Override a key of the spec, as in buffer.size=1MiB">,
  TextOption<"profile", "profile", "A GPU's or CPU's software stack: a name or a file">,
  ListOption<"runOptions", "run", "std::string",
             "How the host program runs it, as in replay=true">
];

def MapPass : Pass<"perf-map", "::mlir::ModuleOp"> {
  let summary = "Find the best mapping of each contraction";
  let description = [{
    Gives each contraction a `mapping` and says in `search` how good it is known
    to be. Equal contractions are searched once, on all cores. A mapping that is
    already there is checked against the spec, kept, and marked `given`.

    The settings are recorded in the module's `perf.settings`, for later passes.
    Every contraction that has no mapping, or an invalid one, gets an error.
    It also decides which ops run as one, in their `perf.fusion`. On a GPU or a
    CPU it does only that.
  }];
  let options = !listconcat(specOptions, [
    TextOption<"objective", "objective", "edp (the default), energy or latency">,
    TextOption<"mapspace", "mapspace", "The mappings to search">,
    TextOption<"dataflow", "dataflow", "A named dataflow to keep to">,
    TextOption<"layer", "layer", "The one layer to estimate">,
    TextOption<"maxLatency", "max-latency", "A limit on each mapped layer">,
    TextOption<"maxEnergy", "max-energy", "A limit on each mapped layer">,
    TextOption<"workLimit", "work-limit", "The most steps of one search">,
    TextOption<"fusion", "fusion", "auto (the default), resident or none">
  ]);
}

def AnnotatePass : Pass<"perf-annotate", "::mlir::ModuleOp"> {
  let summary = "Write each op's cost";
  let description = [{
    Prices each contraction under its `mapping` as written, and every other op
    on the vector unit. Without `arch`, the spec is that of `perf.settings`.
  }];
  let options = specOptions;
}

def ComposePass : Pass<"perf-compose", "::mlir::ModuleOp"> {
  let summary = "Add up the costs, and write reports";
  let description = [{
    Writes the totals to the module's `perf.total`. They are the ops' costs and
    what the device takes between them. Without `arch`, the spec is that of
    `perf.settings`. An op whose `cost` is missing, or is not what its mapping
    and that spec give, is an error.
  }];
  let options = !listconcat(specOptions, [
    ListOption<"reports", "report", "std::string",
               "Write a .json, .csv or .html report">,
    Option<"summary", "summary", "bool", "false",
           "Print the summary to standard error">,
    TextOption<"trace", "trace", "Write the timeline, for Perfetto">
  ]);
}

#endif // PERF_PASSES_ESTIMATE_TD
