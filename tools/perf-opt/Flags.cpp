#include "tools/perf-opt/Flags.h"

#include "formats/timeloop/Timeloop.h"
#include "passes/reports/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace cl = llvm::cl;

namespace perf {

void Flags::freeFlagNames() {
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
}

Flags::Flags()
    : input(cl::Positional, cl::init("-"), cl::desc("<workload>")),
      strays(cl::Positional),
      output("o", cl::cat(estimate), cl::init("-"), cl::value_desc("FILE"),
             cl::desc("Write the IR, with its mappings and costs")),
      arch("arch", cl::cat(estimate), cl::value_desc("NAME|FILE"),
           cl::desc("A chip or a cluster: from the catalog, or your own")),
      layer("layer", cl::cat(estimate), cl::value_desc("NAME"),
            cl::desc("Estimate this layer alone")),
      entry("entry", cl::cat(estimate), cl::value_desc("NAME"),
            cl::desc("The function to estimate, if there are several")),
      printMapping("print-mapping", cl::cat(estimate), cl::ValueOptional,
                   cl::value_desc("LAYER"),
                   cl::desc("Show a layer's loop nest, or every layer's")),
      emitTimeloop("emit-timeloop", cl::cat(estimate), cl::value_desc("FOLDER"),
                   cl::desc("Write each mapped layer as a Timeloop file")),
      overrides("set", cl::cat(estimate), cl::value_desc("KEY=VALUE"),
                cl::desc("Override a key of the spec or the scenario:\n"
                         "buffer.size=1MiB, train.tp=8")),
      kinds("kind", cl::cat(estimate), cl::value_desc("ARG=KIND"),
            cl::CommaSeparated,
            cl::desc("Say what an argument holds: arg3=cache")),
      reports("report", cl::cat(estimate), cl::value_desc("FILE"),
              cl::desc("Write a .json, .csv or .html report; repeatable")),
      listArchs("list-archs", cl::cat(estimate),
                cl::desc("List the catalog of specs")),
      listWorkloads("list-workloads", cl::cat(estimate),
                    cl::desc("List the workloads that can be given by name")),
      describe("describe", cl::cat(estimate),
               cl::desc("Print the spec with every default and its source")),
      specSchema("spec-schema", cl::cat(estimate),
                 cl::desc("Print a JSON Schema of specs, for editors")),
      dims("dim", cl::cat(estimate), cl::value_desc("NAME=N"),
           cl::CommaSeparated, cl::desc("Bind a dynamic dimension: batch=8")),
      precision("precision", cl::cat(estimate), cl::value_desc("[KIND=]TYPE"),
                cl::CommaSeparated,
                cl::desc("Recast the workload: int8, or parameter=int4")),
      densities(
          "density", cl::cat(estimate),
          cl::value_desc("[LAYERS:]TENSOR=DENSITY"), cl::CommaSeparated,
          cl::desc("Say where the zeros are: weight=2:4,\n"
                   "'conv*:input=0.4', fc1:weight=w.npy or weight=measured")),
      phase("phase", cl::cat(estimate), cl::value_desc("NAME"),
            cl::desc("Of a language model: prefill, decode or forward")),
      profile("profile", cl::cat(estimate), cl::value_desc("NAME|FILE"),
              cl::desc("The software stack on a GPU or a CPU")),
      fusion("fusion", cl::cat(estimate), cl::value_desc("KIND"),
             cl::desc("auto (the default) or none; on an accelerator also\n"
                      "resident, and on a GPU eager, compiled or engine")),
      trace("trace", cl::cat(estimate), cl::value_desc("FILE"),
            cl::desc("Write the timeline, for Perfetto")),
      run("run", cl::cat(estimate), cl::value_desc("KEY=VALUE"),
          cl::CommaSeparated,
          cl::desc("How the host program runs it: replay=true")),
      listProfiles("list-profiles", cl::cat(estimate),
                   cl::desc("List the software stacks that are shipped")),
      scenario("scenario", cl::cat(estimate), cl::value_desc("NAME|FILE"),
               cl::desc("A workload, hardware and a job, in one YAML file")),
      listScenarios("list-scenarios", cl::cat(estimate),
                    cl::desc("List the scenarios that are shipped")),
      scenarioSchema("scenario-schema", cl::cat(estimate),
                     cl::desc("Print a JSON Schema of scenarios, for editors")),
      capacity("capacity", cl::cat(studies),
               cl::desc("The highest rate that a scenario serves on target")),
      strict("strict", cl::cat(estimate),
             cl::desc("Fail if an op is not modelled")),
      asWritten(
          "as-written", cl::cat(estimate),
          cl::desc("Do not recognise layers that the exporter took apart")),
      objective("objective", cl::cat(search), cl::value_desc("NAME"),
                cl::desc("Minimise edp (the default), energy or latency")),
      mapspace("mapspace", cl::cat(search), cl::value_desc("LIST"),
               cl::desc("default, perfect, or any of padded, imperfect,\n"
                        "bypass, uneven and double-buffering")),
      dataflow("dataflow", cl::cat(search), cl::value_desc("NAME"),
               cl::desc("weight-, output-, input- or row-stationary; or free")),
      maxLatency("max-latency", cl::cat(search), cl::value_desc("TIME"),
                 cl::desc("A limit on each mapped layer: 2ms")),
      maxEnergy("max-energy", cl::cat(search), cl::value_desc("ENERGY"),
                cl::desc("A limit on each mapped layer: 500uJ")),
      workLimit("work-limit", cl::cat(search), cl::value_desc("STEPS"),
                cl::desc("End each search after this much work")),
      timeLimit("time-limit", cl::cat(search), cl::value_desc("TIME"),
                cl::desc("End all searches after this long: 10s")),
      threads("threads", cl::cat(search), cl::value_desc("N"),
              cl::desc("Default: all cores. Never changes the result")),
      frontier("frontier", cl::cat(studies), cl::ValueOptional,
               cl::value_desc("LAYER"),
               cl::desc("The mappings that trade energy for latency")),
      trafficCurve("traffic-curve", cl::cat(studies), cl::ValueOptional,
                   cl::value_desc("LAYER"),
                   cl::desc("The least off-chip traffic for each buffer size")),
      compareDataflows("compare-dataflows", cl::cat(studies),
                       cl::desc("Each named dataflow against the optimum")),
      bottlenecks("bottlenecks", cl::cat(studies),
                  cl::desc("What limits it, and what doubling each resource\n"
                           "would gain")),
      emitChakra("emit-chakra", cl::cat(estimate), cl::value_desc("PREFIX"),
                 cl::desc("Write a Chakra trace for each rank")),
      astraSystem(
          "astra-system", cl::cat(estimate), cl::value_desc("FILE"),
          cl::desc("Run a Chakra trace's collectives as ASTRA-sim does")),
      commGroups("comm-groups", cl::cat(estimate), cl::value_desc("FILE"),
                 cl::desc("The ranks of a Chakra trace's groups, as JSON")) {}

void Flags::hideOthers() {
  for (auto &[name, option] : cl::getRegisteredOptions()) {
    const bool shown =
        llvm::is_contained({"help", "help-hidden", "version"}, name) ||
        llvm::is_contained({&estimate, &search, &studies},
                           option->Categories.front());
    if (shown)
      option->setHiddenFlag(cl::NotHidden);
    else if (option->getOptionHiddenFlag() == cl::NotHidden)
      option->setHiddenFlag(cl::Hidden);
  }
}

llvm::Error Flags::checkValues() const {
  std::vector<Note> hints;
  for (const Text *study : {&printMapping, &frontier, &trafficCurve}) {
    const std::string flag = "--" + study->ArgStr.str();
    if (study->getNumOccurrences() > 0 && study->empty())
      hints.push_back({{}, "to name a layer, write " + flag + "=LAYER"});
    if (!study->empty() && !layer.empty() && *study != layer.getValue())
      return makeError({}, flag + " names '" + *study +
                               "', but --layer keeps only '" + layer +
                               "'; name one layer");
  }
  if (!hints.empty() && !strays.empty() &&
      !llvm::sys::fs::exists(strays.front()))
    return makeError({},
                     "expected one workload, found '" + input + "' and '" +
                         strays.front() + "'",
                     std::move(hints));
  for (const Text *flag :
       {&scenario, &arch, &layer, &entry, &objective, &mapspace, &dataflow,
        &maxLatency, &maxEnergy, &workLimit, &timeLimit, &threads,
        &emitTimeloop, &profile, &fusion, &trace, &emitChakra, &astraSystem,
        &commGroups})
    if (flag->getNumOccurrences() > 0 && flag->empty())
      return makeError({}, "--" + flag->ArgStr + " needs a value, as in --" +
                               flag->ArgStr + "=" + flag->ValueStr);
  return llvm::Error::success();
}

llvm::Error Flags::checkUsed(const Host &host) const {
  struct Need {
    bool met;
    llvm::StringRef pass;
    std::vector<std::reference_wrapper<const cl::Option>> flags;
  };
  const Need needs[] = {
      {host.usedSpec, "perf-estimate", {arch, overrides, layer, profile, run}},
      {host.usedPipeline, "perf-estimate", {precision, strict}},
      {host.usedPipeline || host.kinds.empty(), "perf-estimate", {kinds}},
      {host.usedPipeline || host.entry.empty(), "perf-estimate", {entry}},
      {host.usedPipeline || host.dims.empty(), "perf-estimate", {dims}},
      {host.usedPipeline || host.densities.empty(),
       "perf-estimate",
       {densities}},
      {host.usedSearch,
       "perf-map",
       {objective, mapspace, dataflow, maxLatency, maxEnergy, workLimit,
        timeLimit, fusion}},
      {!host.reports.empty(),
       "perf-compose",
       {reports, printMapping, frontier, trafficCurve, compareDataflows,
        bottlenecks, emitTimeloop, trace, emitChakra}}};
  for (const Need &need : needs)
    for (const cl::Option &flag : need.flags)
      if (!need.met && flag.getNumOccurrences() > 0)
        return makeError({}, "--" + flag.ArgStr + " would have no effect",
                         {{{},
                           "give --arch and name no pass, or add --" +
                               need.pass.str() + " to the passes"}});
  return llvm::Error::success();
}

llvm::Error Flags::checkForDescribe() const {
  if (arch.empty())
    return makeError({}, "--describe needs hardware, as in --arch=eyeriss");
  if (input.getNumOccurrences() > 0)
    return makeError({},
                     "--describe takes no workload; leave out '" + input + "'");
  static constexpr llvm::StringRef read[] = {"describe", "arch", "set", "o"};
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (option->getNumOccurrences() > 0 && !llvm::is_contained(read, name))
      return makeError({},
                       "--" + name + " would have no effect with --describe");
  return llvm::Error::success();
}

llvm::Error Flags::checkForProcessor(const Processor &processor) const {
  const cl::Option *const refused[] = {&timeLimit,    &printMapping,
                                       &emitTimeloop, &frontier,
                                       &trafficCurve, &compareDataflows};
  for (const cl::Option *flag : refused)
    if (flag->getNumOccurrences() > 0 &&
        !(flag == &timeLimit && asksForDoubling()))
      return refuseOnProcessor(flag->ArgStr, processor);
  return llvm::Error::success();
}

void Flags::warnOfRepeats() const {
  for (const Text *flag : {&arch, &scenario, &profile, &layer, &objective,
                           &mapspace, &dataflow, &fusion, &phase})
    if (flag->getNumOccurrences() > 1)
      llvm::errs() << "warning: --" << flag->ArgStr
                   << " is given more than once, and only '" << *flag
                   << "' counts\n";
}

llvm::Error refuseSizeFlags(llvm::ArrayRef<const char *> words) {
  for (const llvm::StringRef word : words) {
    const llvm::StringRef name = word.split('=').first;
    if (llvm::is_contained({"--batch", "--batch-size", "--seq", "--seq-len"},
                           name))
      return makeError({}, "there is no " + name + "; write --dim " +
                               name.drop_front(2).split('-').first + "=N");
  }
  return llvm::Error::success();
}

void Flags::warnOfGiven(const Report &report) const {
  const auto given = llvm::count_if(report.graph.ops, [](const GraphOp &op) {
    return op.plan && op.plan->status == SearchStatus::Given;
  });
  if (given == 0)
    return;
  for (const Text *flag :
       {&objective, &mapspace, &dataflow, &maxLatency, &maxEnergy})
    if (flag->getNumOccurrences() > 0)
      llvm::errs() << "warning: --" << flag->ArgStr << " does not apply to the "
                   << counted(given, "mapping")
                   << " given in the input; delete a mapping to search again\n";
}

std::vector<std::string> Flags::inputs() const {
  std::vector<std::string> paths = {input};
  llvm::append_range(paths, strays);
  return paths;
}

bool Flags::reads(llvm::StringRef path) const {
  std::vector<std::string> paths = inputs();
  paths.push_back(arch);
  for (const llvm::StringRef entry : densities)
    paths.push_back(entry.split('=').second.str());
  paths.push_back(profile);
  paths.push_back(scenario);
  llvm::append_range(paths, timeloopPaths(arch));
  return llvm::any_of(paths, [&](const std::string &each) {
    return llvm::sys::fs::equivalent(path, each);
  });
}

bool isPage(llvm::StringRef path) {
  return llvm::sys::path::extension(path).equals_insensitive(".html");
}

bool Flags::asksForDoubling() const {
  return bottlenecks || llvm::any_of(reports, isPage);
}

Settings Flags::settings() const {
  // Timeloop runs each layer alone.
  const std::string kind =
      fusion.empty() && !emitTimeloop.empty() && !isProcessorSpec(arch)
          ? "none"
          : fusion.getValue();
  return {arch,       {overrides.begin(), overrides.end()},
          objective,  mapspace,
          dataflow,   layer,
          maxLatency, maxEnergy,
          workLimit,  profile,
          kind,       {run.begin(), run.end()}};
}

} // namespace perf
