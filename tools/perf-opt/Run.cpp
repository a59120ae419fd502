#include "tools/perf-opt/Run.h"

#include "arch-specs/Catalog.h"
#include "arch-specs/Describe.h"
#include "formats/Hardware.h"
#include "formats/Perfetto.h"
#include "formats/models/Models.h"
#include "passes/reports/PageData.h"
#include "passes/reports/Parts.h"
#include "passes/reports/Studies.h"
#include "passes/reports/html/Page.h"
#include "passes/system/Links.h"
#include "support/Bytes.h"
#include "tools/common/Checks.h"
#include "tools/perf-opt/Chakra.h"
#include "tools/perf-opt/Timeloop.h"
#include "workloads/scenario/Scenario.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

namespace fs = llvm::sys::fs;

namespace perf {

static void listEntries(llvm::raw_ostream &os,
                        llvm::ArrayRef<CatalogEntry> entries) {
  size_t width = 0;
  for (const CatalogEntry &entry : entries)
    width = std::max(width, entry.name.size());
  for (const CatalogEntry &entry : entries)
    os << llvm::left_justify(entry.name, width + 2) << entry.description()
       << "\n";
}

void listArchs(llvm::raw_ostream &os) {
  std::vector<CatalogEntry> entries = catalog().vec();
  llvm::append_range(entries, processorCatalog());
  listEntries(os, entries);
  listEntries(os, clusterCatalog());
}

void listProfiles(llvm::raw_ostream &os) {
  listEntries(os, processorProfiles());
}

void listScenarios(llvm::raw_ostream &os) {
  listEntries(os, scenario::scenarioCatalog());
}

llvm::Error writeScenarioSchema(const Flags &flags) {
  return writeOutputs(
      OutputFile{flags.output, scenario::jsonSchema(scenario::scenarioKeys(),
                                                    "A perf-opt scenario")});
}

void listWorkloads(llvm::raw_ostream &os) {
  size_t width = 0;
  for (const models::ShippedWorkload &each : models::shippedWorkloads())
    width = std::max(width, each.name.size());
  for (const models::ShippedWorkload &each : models::shippedWorkloads())
    os << llvm::left_justify(each.name, width + 2) << each.description << "\n";
}

llvm::Error describeArch(const Flags &flags) {
  if (llvm::Error error = flags.checkForDescribe())
    return error;
  if (fs::equivalent(flags.output, flags.arch))
    return makeError({flags.output},
                     "the description would overwrite the spec");
  if (isClusterSpec(flags.arch)) {
    llvm::Expected<Cluster> cluster =
        loadCluster(flags.arch, flags.settings().overrides);
    if (!cluster)
      return cluster.takeError();
    return writeOutputs(OutputFile{flags.output, describeCluster(*cluster)});
  }
  if (isProcessorSpec(flags.arch)) {
    llvm::Expected<std::unique_ptr<Processor>> processor =
        loadProcessor({flags.arch, flags.settings().overrides});
    if (!processor)
      return processor.takeError();
    return writeOutputs(OutputFile{flags.output, (*processor)->describe()});
  }
  llvm::Expected<Accelerator> arch =
      loadHardware(flags.arch, flags.settings().overrides);
  if (!arch)
    return arch.takeError();
  return writeOutputs(OutputFile{flags.output, describeAccelerator(*arch)});
}

llvm::Error Run::limitThreads() {
  if (flags.threads.empty())
    return llvm::Error::success();
  if (llvm::Error error = readThreads(flags.threads).moveInto(threadCount))
    return error;
  threadLimit.emplace(tbb::global_control::max_allowed_parallelism,
                      threadCount);
  return llvm::Error::success();
}

/// Whether the file is what users also call a trace: of requests, or PyTorch's.
static bool isRecording(llvm::StringRef path) {
  if (!fs::is_regular_file(path))
    return false;
  if (hasDataExtension(path))
    return true;
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file && (*file)->getBuffer().contains("\"cpu_op\"");
}

llvm::Error Run::prepareOutputs() {
  if (llvm::Error error = flags.checkValues())
    return error;
  if (llvm::Error error = limitThreads())
    return error;
  if (llvm::Error error = checkFolder(flags.output))
    return error;
  for (const std::string &path : flags.reports) {
    if (llvm::Error error = rendererFor(path).takeError())
      return error;
    if (llvm::Error error = checkFolder(path))
      return error;
    if (flags.reads(path))
      return makeError({path}, "the report would overwrite an input");
  }
  if (llvm::Error error = checkFolder(flags.trace))
    return error;
  if (flags.reads(flags.trace))
    return makeError({flags.trace}, "the trace would overwrite an input");
  if (isRecording(flags.trace))
    return makeError(
        {flags.trace},
        "--trace writes a timeline, which would replace this file",
        {{{},
          "give requests as --set serve.load.trace=FILE, and a PyTorch "
          "profile as the workload"}});
  return llvm::Error::success();
}

llvm::Error Run::enterCluster() {
  Settings &settings = host.settings;
  if (llvm::Error error =
          loadCluster(settings.arch, settings.overrides).moveInto(cluster))
    return error;
  settings.arch = cluster->device;
  settings.overrides = cluster->deviceOverrides;
  return llvm::Error::success();
}

static llvm::Error priceLinks(Report &report, const Cluster &cluster) {
  llvm::Expected<Overhead> links =
      systems::priceCollectives(report.graph, report.costs, cluster);
  if (!links)
    return links.takeError();
  report.assumptions.push_back(
      "The figures are of one device of " + cluster.name +
      (links->time == Seconds()
           ? ", since the workload has no collectives; for a training step on "
             "all of them, give a key such as --set train.tp=2."
           : ", which waits for each collective."));
  if (links->time == Seconds())
    return llvm::Error::success();
  Totals &totals = report.totals;
  totals.latency += links->time;
  totals.energy += links->energy;
  totals.power = meanPower(totals.energy, totals.latency);
  totals.peakPower = std::max(totals.peakPower, totals.power);
  totals.components.insert(llvm::find_if(totals.components,
                                         [&](const ComponentEnergy &entry) {
                                           return entry.energy < links->energy;
                                         }),
                           {links->component, links->energy});
  totals.overheads.push_back(std::move(*links));
  llvm::append_range(report.assumptions, cluster.assumptions);
  return llvm::Error::success();
}

llvm::Error Run::startWatch() {
  std::optional<Seconds> timeLimit;
  if (!flags.timeLimit.empty())
    if (llvm::Error error =
            readTime(flags.timeLimit, "--time-limit").moveInto(timeLimit))
      return error;

  watch.emplace(timeLimit, stop);
  return llvm::Error::success();
}

DoublingWatch Run::doublingWatch() {
  return {[this] { return watch->shouldStop(); },
          [this](size_t done, size_t total) { watch->doubled(done, total); }};
}

void Run::warnIfInterrupted() const {
  if (watch->interrupted())
    llvm::errs() << "warning: interrupted; these are the best results so far\n";
}

llvm::Error Run::prepare() {
  const llvm::StringRef output = flags.output;
  if (llvm::Error error = prepareOutputs())
    return error;
  if (llvm::Error error = startWatch())
    return error;
  host.shouldStop = [this] { return watch->shouldStop(); };
  host.progress = [this](size_t done, size_t total) {
    watch->progress(done, total);
  };
  host.settings = flags.settings();
  host.kinds.assign(flags.kinds.begin(), flags.kinds.end());
  host.densities.assign(flags.densities.begin(), flags.densities.end());
  host.entry = flags.entry;
  host.precision.assign(flags.precision.begin(), flags.precision.end());
  host.strict = flags.strict;
  host.asWritten = flags.asWritten;
  if (flags.arch.empty())
    return llvm::Error::success();
  if (flags.reads(output) && !fs::equivalent(output, flags.input))
    return makeError({output.str()}, "the IR would overwrite the spec");
  if (!llvm::errorToBool(rendererFor(output).takeError()))
    return makeError({output.str()},
                     "-o writes MLIR; for a report, give --report=" + output);
  if (isClusterSpec(flags.arch))
    if (llvm::Error error = enterCluster())
      return error;
  host.onProcessor = isProcessorSpec(host.settings.arch);
  if (host.onProcessor) {
    llvm::Expected<Setup> setup = readProcessorSettings(host.settings);
    return setup ? flags.checkForProcessor(*setup->processor)
                 : setup.takeError();
  }
  if (llvm::Error error =
          loadHardware(host.settings.arch, host.settings.overrides)
              .moveInto(host.arch))
    return error;
  return readSettings(host.settings, *host.arch).takeError();
}

llvm::Expected<std::string> Run::study(Report &report) const {
  std::string mappings;
  if (flags.printMapping.getNumOccurrences() > 0)
    if (llvm::Error error =
            renderMappings(report, flags.printMapping).moveInto(mappings))
      return error;
  report.setup.search.shouldStop = host.shouldStop;
  if (flags.frontier.getNumOccurrences() > 0)
    if (llvm::Error error =
            studyFrontiers(report, flags.frontier, host.progress))
      return error;
  if (flags.trafficCurve.getNumOccurrences() > 0)
    if (llvm::Error error =
            studyTraffic(report, flags.trafficCurve, host.progress))
      return error;
  if (flags.compareDataflows)
    if (llvm::Error error = studyDataflows(report, host.progress))
      return error;
  return mappings + renderStudies(report);
}

DoublingStudy Run::doubleCluster(const Report &report) {
  llvm::Expected<std::vector<Resource>> resources =
      deviceResources(*cluster, host.settings.run);
  if (resources && llvm::any_of(report.graph.ops, [](const GraphOp &op) {
        return op.collective.has_value();
      }))
    llvm::append_range(*resources, linkResources(*cluster));
  const auto estimate = [&](const Resource &doubled) -> llvm::Expected<Trial> {
    std::vector<std::string> overrides = flags.settings().overrides;
    llvm::append_range(overrides, doubled.assignments);
    llvm::Expected<Cluster> changed = loadCluster(flags.arch, overrides);
    if (!changed)
      return changed.takeError();
    llvm::Expected<Report> again =
        estimateAgain(report, changed->deviceOverrides);
    if (!again)
      return again.takeError();
    if (llvm::Error error = priceLinks(*again, *changed))
      return error;
    return trialOf(*again);
  };
  DoublingStudy study = startDoubling(report);
  tryDoublings(study, std::move(resources), estimate, doublingWatch());
  return study;
}

std::string Run::addReports(const Report &report,
                            std::vector<OutputFile> &files) {
  Bottlenecks found;
  if (flags.asksForDoubling()) {
    found = findBottlenecks(report);
    found.addDoubling(cluster
                          ? doubleCluster(report)
                          : studyDoubling(report, doublingWatch().progress));
  }
  for (const std::string &path : flags.reports) {
    const Renderer render = llvm::cantFail(rendererFor(path));
    if (isPage(path))
      files.push_back({path, renderPage(pageData(report, found))});
    else if (render == &renderJson && flags.bottlenecks)
      files.push_back(
          {path, renderJsonWith(report,
                                llvm::json::Object{
                                    {"bottlenecks", bottlenecksJson(found)}})});
    else
      files.push_back({path, render(report)});
  }
  return flags.bottlenecks ? renderBottlenecks(found) : "";
}

llvm::Error Run::finish(std::optional<OutputFile> ir, bool withSummary) {
  if (llvm::Error error = flags.checkUsed(host))
    return error;
  std::string text;
  std::vector<OutputFile> files = std::move(host.files);
  for (Report &report : host.reports) {
    if (report.setup.processor)
      if (llvm::Error error = flags.checkForProcessor(*report.setup.processor))
        return error;
    flags.warnOfGiven(report);
    llvm::Expected<std::string> tables = study(report);
    if (!tables)
      return tables.takeError();
    if (cluster)
      if (llvm::Error error = priceLinks(report, *cluster))
        return error;
    const std::string links = systems::renderCollectives(
        report.graph, report.costs, "Collectives", true);
    text += (withSummary ? renderSummary(report) + links : "") + *tables;
    if (!flags.emitTimeloop.empty()) {
      llvm::Expected<std::string> lines = emitTimeloop(report, flags, files);
      if (!lines)
        return lines.takeError();
      text += *lines;
    }
    if (!flags.emitChakra.empty())
      if (llvm::Error error = emitChakra(
              chakra::exportGraph(report.graph, report.costs, report.totals,
                                  cluster ? cluster->devices : 1),
              flags, files, text))
        return error;
    text += addReports(report, files);
    if (!flags.trace.empty())
      files.push_back(
          {flags.trace, links.empty()
                            ? renderTrace(report)
                            : writePerfetto(cluster->name,
                                            systems::traceWithLinks(
                                                report.graph, report.costs))});
  }
  const bool irIsShown = ir && ir->path == "-";
  if (ir)
    files.push_back(std::move(*ir));
  if (llvm::Error error = writeOutputs(files))
    return error;
  warnIfInterrupted();
  (irIsShown ? llvm::errs() : llvm::outs()) << text;
  return llvm::Error::success();
}

} // namespace perf
