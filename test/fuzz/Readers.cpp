// Every reader but that of workloads, which needs MLIR.

#include "test/fuzz/Readers.h"

#include "arch-specs/Cluster.h"
#include "arch-specs/CpuReader.h"
#include "arch-specs/Describe.h"
#include "arch-specs/GpuReader.h"
#include "arch-specs/HostCpu.h"
#include "cost-models/Processor.h"
#include "cost-models/parallel/Framework.h"
#include "cost-models/serving/Engine.h"
#include "explore/Space.h"
#include "explore/remote/Remote.h"
#include "formats/Hardware.h"
#include "formats/Import.h"
#include "formats/chakra/Astra.h"
#include "formats/chakra/Replay.h"
#include "formats/data/DensityRules.h"
#include "formats/models/Eager.h"
#include "formats/models/Models.h"
#include "formats/requests/RequestTrace.h"
#include "support/Csv.h"
#include "support/Files.h"
#include "tools/perf-validate/Validate.h"
#include "workloads/scenario/LoadBlock.h"
#include "workloads/scenario/Scenario.h"
#include "workloads/scenario/ServeBlock.h"
#include "workloads/scenario/TrainBlock.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace fs = llvm::sys::fs;

namespace perf::fuzz {

void require(bool holds, const llvm::Twine &promise) {
  if (!holds)
    llvm::report_fatal_error("broken promise: " + promise);
}

static void writeFile(StringRef path, StringRef bytes) {
  if (path.contains('/'))
    std::ignore = fs::create_directories(llvm::sys::path::parent_path(path));
  std::error_code code;
  llvm::raw_fd_ostream file(path, code);
  if (!code)
    file << bytes;
}

void enterScratchFolder() {
  static llvm::SmallString<128> folder;
  require(!fs::createUniqueDirectory("perf-fuzz", folder) &&
              !fs::set_current_path(folder),
          "a scratch folder can be made");
  std::atexit([] { std::ignore = fs::remove_directories(folder); });
}

static Error dispatch(const Bundle &bundle) {
  static const std::map<StringRef, Error (*)(const Bundle &)> readers = {
      {"accelerator", readAccelerator},
      {"processor", readProcessor},
      {"host", readHost},
      {"cluster", readCluster},
      {"framework",
       [](const Bundle &files) {
         return parallel::loadFrameworks(files.path()).takeError();
       }},
      {"engine",
       [](const Bundle &files) {
         return serving::loadEngines(files.path()).takeError();
       }},
      {"astra",
       [](const Bundle &files) {
         return chakra::readAstraSystem(files.path()).takeError();
       }},
      {"scenario", readScenario},
      {"sweep", readSweep},
      {"table", readTable},
      {"requests", readRequests},
      {"models", readModels},
      {"lists", readOpLists},
      {"measured", readMeasurements},
      {"chakra", readChakra},
      {"density", readDensities},
      {"workload", readWorkload}};
  const auto reader = readers.find(StringRef(bundle.path()).split('.').first);
  if (reader == readers.end())
    return makeError({bundle.path()}, "no reader has this name");
  return reader->second(bundle);
}

Error read(const Bundle &bundle) {
  for (const Part &part : bundle.parts)
    if (part.name != "flags")
      writeFile(part.name, part.bytes);
  Error error = dispatch(bundle);
  std::error_code code;
  for (fs::directory_iterator at(".", code), end; at != end && !code;
       at.increment(code))
    if (fs::remove(at->path()))
      std::ignore = fs::remove_directories(at->path());
  return error;
}

/// What is accepted must be described by a spec that is accepted too.
template <typename Hardware>
static Error readTwice(const Bundle &bundle,
                       Expected<Hardware> (*load)(StringRef,
                                                  llvm::ArrayRef<std::string>),
                       std::string (*describe)(const Hardware &)) {
  Expected<Hardware> hardware = load(bundle.path(), bundle.all("set"));
  if (!hardware)
    return hardware.takeError();
  writeFile("again.yaml", describe(*hardware));
  if (Error error = load("again.yaml", {}).takeError())
    require(false, "a description reads back: " + toString(std::move(error)));
  return Error::success();
}

Error readAccelerator(const Bundle &bundle) {
  return readTwice(bundle, loadHardware, describeAccelerator);
}

Error readCluster(const Bundle &bundle) {
  return readTwice(bundle, loadCluster, describeCluster);
}

Error readProcessor(const Bundle &bundle) {
  if (!bundle.all("profile").empty() || !bundle.all("run").empty())
    return loadProcessor({bundle.path(), bundle.all("set"),
                          bundle.last("profile"), "", bundle.all("run")})
        .takeError();
  return isCpuSpec(bundle.path()) ? readTwice(bundle, loadCpu, describeCpu)
                                  : readTwice(bundle, loadGpu, describeGpu);
}

Error readHost(const Bundle &bundle) {
  Expected<std::string> spec =
      describeHost(".", {bundle.parts.front().bytes, 256}, {"host"});
  if (!spec)
    return spec.takeError();
  writeFile("again.yaml", *spec);
  return loadCpu("again.yaml").takeError();
}

static Error readBlock(const scenario::Scenario &scenario) {
  const scenario::Values block = scenario.values().group(scenario.block());
  Expected<int64_t> devices =
      scenario.hardware().integer("devices").value_or(8);
  if (scenario.block() == "serve")
    return joinErrors(scenario::readServingJob(block, *devices, {}).takeError(),
                      scenario::readLoadSpec(block.group("load")).takeError());
  if (scenario.block() != "train")
    return Error::success();
  if (!scenario.hardware().integer("devices"))
    devices = scenario::devicesNeeded(block, 8);
  if (!devices)
    return devices.takeError();
  return scenario::readTrainingJob(block, *devices).takeError();
}

Error readScenario(const Bundle &bundle) {
  Expected<scenario::Scenario> base = scenario::Scenario::load(bundle.path());
  if (!base)
    return base.takeError();
  for (const std::string &assignment : bundle.all("set"))
    if (Error error = base->set(assignment, {"--set"}))
      return error;
  if (Error error = base->check())
    return error;
  for (const std::string &name : base->variantNames()) {
    Expected<scenario::Scenario> variant = base->variant(name);
    if (Error error = variant ? readBlock(*variant) : variant.takeError())
      return error;
  }
  return readBlock(*base);
}

/// The points that Z3 lists must be as many as a walk finds.
static Error checkPoints(const explore::Sweep &sweep) {
  const double combinations = explore::countCombinations(sweep);
  if (combinations > 256)
    return Error::success();
  size_t count = 0;
  for (size_t index = 0; index < size_t(combinations); ++index) {
    explore::Point point;
    size_t rest = index;
    for (const explore::Axis &axis : sweep.axes) {
      point.push_back(rest % axis.values.size());
      rest /= axis.values.size();
    }
    count += explore::meetsConditions(sweep, point) ? 1 : 0;
  }
  Expected<std::vector<explore::Point>> points = explore::listPoints(sweep);
  require((points ? points->size() : 0) == count,
          "the solver and the walk agree on the points");
  return points.takeError();
}

Error readSweep(const Bundle &bundle) {
  Expected<YamlNode> root = readYamlFile(bundle.path());
  if (!root)
    return root.takeError();
  Expected<explore::Sweep> sweep = explore::readSweep(*root, bundle.path());
  if (!sweep)
    return sweep.takeError();
  if (llvm::any_of(sweep->axes, explore::standsForAll))
    return Error::success();
  for (const std::string &line : bundle.all("request"))
    if (Error error = explore::readRequest(*sweep, line).takeError())
      return error;
  if (!bundle.all("point").empty())
    return explore::findPoint(*sweep, bundle.all("point")).takeError();
  return checkPoints(*sweep);
}

Error readTable(const Bundle &bundle) {
  const std::vector<std::string> names = bundle.all("column");
  const auto columns = llvm::to_vector_of<StringRef>(names);
  Expected<CsvTable> table = CsvTable::read(bundle.path(), columns);
  if (!table)
    return table.takeError();
  for (const CsvRow row : table->rows())
    for (const unsigned column : llvm::seq(table->width())) {
      const auto number = llvm::expectedToOptional(row[column].asNumber());
      const auto whole = llvm::expectedToOptional(row[column].asInteger());
      require(!whole || !number || double(*whole) == *number ||
                  double(*whole) == *number * 1000,
              "a cell is one number: " + row[column].text());
      llvm::consumeError(row[column].asBool().takeError());
    }
  const CsvValue added = 0.5;
  writeFile("again.csv", rewriteCsv(*table, {"added"}, [&](size_t) {
              return llvm::ArrayRef(added);
            }));
  return CsvTable::read("again.csv", columns).takeError();
}

Error readRequests(const Bundle &bundle) {
  RequestTraceOptions options;
  if (!bundle.all("settled").empty())
    options = {.dayFirst = true, .timeUnit = Seconds(1e-3)};
  return readRequestTrace(bundle.path(), options).takeError();
}

Error readModels(const Bundle &bundle) {
  auto table = models::readModelTable(bundle.path());
  if (!table)
    return table.takeError();
  return table->empty() ? Error::success()
                        : models::importTransformer(table->begin()->second, {})
                              .takeError();
}

Error readOpLists(const Bundle &bundle) {
  Expected<CsvTable> lists = models::readOpLists(bundle.path());
  if (!lists)
    return lists.takeError();
  return models::buildFromOpList(*lists, bundle.last("model"), {}).takeError();
}

/// The file's name holds its kind, as in measured.edge.csv.
Error readMeasurements(const Bundle &bundle) {
  const StringRef kind =
      StringRef(bundle.path()).split('.').second.split('.').first;
  return validate::run(
      {.kind = kind.str(), .table = bundle.path(), .predictions = "again.csv"},
      llvm::nulls(), llvm::errs());
}

Error readChakra(const Bundle &bundle) {
  Expected<chakra::Workload> workload = chakra::readWorkload(bundle.path());
  if (!workload)
    return workload.takeError();
  static const Cluster cluster =
      llvm::cantFail(loadCluster("cluster/h100_sxm"));
  return chakra::replay(*workload, cluster,
                        {[](const chakra::Node &) { return Seconds(1e-6); },
                         [](const Collective &) { return Seconds(1e-6); }})
      .takeError();
}

Error readDensities(const Bundle &bundle) {
  const SourceFile layers{"layers.csv", "Layer,M,N,K\nfc1,8,18,16\n"
                                        "fc2,16,16,16\n"};
  Graph graph = llvm::cantFail(importWorkload(layers, {}))->graph;
  return data::applyDensityRules(
             graph, bundle.all("density"), /*arguments=*/1,
             [](const GraphOp &, unsigned) { return std::nullopt; })
      .takeError();
}

} // namespace perf::fuzz
