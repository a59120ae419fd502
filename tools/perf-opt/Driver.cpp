// mlir-opt with the perf dialect, its passes, and flags that run them.

#include "tools/perf-opt/Driver.h"

#include "arch-specs/Schema.h"
#include "dialects/Convert.h"
#include "dialects/Perf.h"
#include "passes/Estimate.h"
#include "passes/Passes.h"
#include "tools/perf-opt/Chakra.h"
#include "tools/perf-opt/Run.h"
#include "tools/perf-opt/Scenario.h"
#include "tools/perf-opt/Timeloop.h"
#include "workloads/Input.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"

namespace perf {

constexpr const char *overview =
    "estimates what a workload costs on an accelerator\n\n"
    "  perf-opt model.mlir --arch=eyeriss --report=out.json\n\n"
    "It is also a full mlir-opt. --help-hidden lists those flags, and the "
    "passes.\n";

/// Prints `error`, if it is one, and returns the exit status.
static int conclude(llvm::Error error) {
  if (!error)
    return EXIT_SUCCESS;
  llvm::logAllUnhandledErrors(std::move(error), llvm::errs());
  return EXIT_FAILURE;
}

/// Prints an error one line to a place, if it has notes or is about a whole
/// file. MLIR would quote the source under each note, and name line 0.
static mlir::LogicalResult printBriefly(mlir::Diagnostic &diagnostic) {
  std::vector<Note> notes;
  for (const mlir::Diagnostic &note : diagnostic.getNotes())
    notes.push_back({ir::toSourceLoc(note.getLocation()), note.str()});
  const SourceLoc loc = ir::toSourceLoc(diagnostic.getLocation());
  if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error ||
      loc.file.empty() || (notes.empty() && loc.line > 0))
    return mlir::failure();
  conclude(makeError(loc, diagnostic.str(), std::move(notes)));
  return mlir::success();
}

/// Lowering drops the weights' values and the ops' bodies, and another tool's
/// file would become MLIR. `read` is what the file at `path` was read as.
static bool isLostIfRewritten(llvm::StringRef path, llvm::MemoryBufferRef read,
                              bool lowering) {
  const auto saved = llvm::MemoryBuffer::getFile(path);
  return saved && !(*saved)->getBuffer().contains("#perf.format<") &&
         (lowering || mlir::isBytecode(read) != mlir::isBytecode(**saved));
}

static bool isGiven(llvm::StringRef flag) {
  const llvm::cl::Option *option =
      llvm::cl::getRegisteredOptions().lookup(flag);
  return option && option->getNumOccurrences() > 0;
}

/// Whether the command line names `perf-backward` or `perf-parallelize`, and no
/// other pass.
static bool namesOnlyBackward(const mlir::MlirOptMainConfig &named,
                              const mlir::DialectRegistry &registry) {
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  // A bad pipeline is reported when it is built to be run.
  const mlir::ScopedDiagnosticHandler quiet(
      &context, [](mlir::Diagnostic &) { return mlir::success(); });
  auto pm = mlir::PassManager::on<mlir::ModuleOp>(
      &context, mlir::PassManager::Nesting::Implicit);
  return succeeded(named.setupPassPipeline(pm)) && !pm.empty() &&
         llvm::all_of(pm.getPasses(), [](const mlir::Pass &pass) {
           return pass.getArgument() == "perf-backward" ||
                  pass.getArgument() == "perf-parallelize";
         });
}

static int process(mlir::DialectRegistry &registry, Flags &flags, Host &host,
                   const std::atomic<bool> *stop) {
  if (asksForReplay(flags))
    return conclude(replayChakra(flags));
  if (llvm::Error error = adaptToTimeloop(flags))
    return conclude(std::move(error));
  Run run(flags, host, stop);
  if (asksForScenario(flags)) {
    llvm::Error error = run.prepareOutputs();
    return conclude(error ? std::move(error) : runScenario(flags, run));
  }
  // IR may be rewritten in place.
  const InputGuard guard(llvm::sys::fs::equivalent(flags.input, flags.output)
                             ? flags.input.getValue()
                             : "");
  if (llvm::Error error = run.prepare())
    return conclude(std::move(error));
  if (flags.input == "-" && stop)
    return conclude(makeError({}, "expected a workload, such as resnet50"));
  if (flags.input == "-" && llvm::sys::Process::StandardInIsUserInput())
    llvm::errs() << "Reading the workload from standard input. Ctrl-C leaves, "
                    "and --help shows the usage.\n";
  ImportOptions options{host.arch ? &*host.arch : nullptr, {}, flags.phase};
  options.entry = host.entry;
  options.training = isGiven("perf-backward");
  options.kinds = host.kinds;
  if (llvm::Error error = Dims::parse(flags.dims).moveInto(options.dims))
    return conclude(std::move(error));
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> buffer =
      readWorkloadFiles(flags.inputs(), options, host.densities,
                        flags.asWritten);
  if (!buffer)
    return conclude(buffer.takeError());
  host.dims = options.dims.entries();
  host.entry = options.entry;
  host.kinds = options.kinds;
  const bool hasHardware = host.arch || host.onProcessor;
  if (llvm::sys::fs::equivalent(flags.input, flags.output) &&
      isLostIfRewritten(flags.input, **buffer, hasHardware))
    return conclude(
        makeError({flags.output},
                  "the IR would overwrite the model; give -o another file"));

  const auto named = mlir::MlirOptMainConfig::createFromCLOptions();
  const bool training =
      hasHardware && options.training && namesOnlyBackward(named, registry);
  mlir::MlirOptMainConfig config = named;
  bool estimating = false;
  config.setPassPipelineSetupFn([&](mlir::PassManager &pm) {
    if (run.singleThreaded())
      pm.getContext()->disableMultithreading();
    if (training)
      buildLowering(pm, host);
    if (failed(named.setupPassPipeline(pm)))
      return mlir::failure();
    estimating = training || (hasHardware && pm.empty());
    host.discardsIr = estimating && flags.output.getNumOccurrences() == 0;
    if (training)
      buildCosting(pm, host);
    else if (estimating)
      buildEstimatePipeline(pm, host);
    if (estimating && !named.shouldVerifyDiagnostics())
      pm.getContext()->getDiagEngine().registerHandler(&printBriefly);
    return mlir::success();
  });
  std::optional<OutputFile> ir = OutputFile{flags.output};
  llvm::raw_string_ostream irStream(ir->contents);
  if (failed(
          mlir::MlirOptMain(irStream, std::move(*buffer), registry, config))) {
    if (estimating && host.partial)
      llvm::outs() << renderSummary(*host.partial);
    // As in mlir-opt, the good parts of a split input are still shown.
    if (!estimating && ir->path == "-")
      llvm::outs() << ir->contents;
    return EXIT_FAILURE;
  }
  if (estimating && flags.output.getNumOccurrences() == 0)
    ir.reset();
  return conclude(run.finish(std::move(ir), estimating));
}

struct Driver::State {
  Host host;
  mlir::DialectRegistry registry;
  std::optional<Flags> flags;
};

Driver::Driver() : state(std::make_unique<State>()) {
  auto &[host, registry, flags] = *state;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  registry.insert<ir::PerfDialect>();
  registerLoweringPasses();
  registerEstimatePasses(&host);

  Flags::freeFlagNames();
  flags.emplace();
  mlir::registerCLIOptions("perf-opt", registry);
  flags->hideOthers();
  llvm::cl::SetVersionPrinter([](llvm::raw_ostream &os) {
    os << "perf-opt " PERF_VERSION ", on MLIR " LLVM_VERSION_STRING "\n";
  });
}

Driver::~Driver() = default;

/// The exit status, if the flags ask a question that needs no workload.
static std::optional<int> answer(const Flags &flags) {
  if (flags.listWorkloads) {
    listWorkloads(llvm::outs());
    return EXIT_SUCCESS;
  }
  if (flags.listArchs) {
    listArchs(llvm::outs());
    return EXIT_SUCCESS;
  }
  if (flags.listProfiles) {
    listProfiles(llvm::outs());
    return EXIT_SUCCESS;
  }
  if (flags.listScenarios) {
    listScenarios(llvm::outs());
    return EXIT_SUCCESS;
  }
  if (flags.scenarioSchema)
    return conclude(writeScenarioSchema(flags));
  if (flags.specSchema)
    return conclude(writeOutputs(OutputFile{flags.output, specJsonSchema()}));
  if (flags.describe)
    return conclude(describeArch(flags));
  return std::nullopt;
}

int Driver::runProgram(int argc, char **argv) {
  if (llvm::Error error = refuseSizeFlags({argv, argv + argc}))
    return conclude(std::move(error));
  llvm::cl::ParseCommandLineOptions(argc, argv, overview);
  Flags &flags = *state->flags;
  flags.warnOfRepeats();
  if (const std::optional<int> status = answer(flags))
    return *status;
  const auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return mlir::asMainReturnCode(mlir::MlirOptMain(
        argc, argv, flags.input, flags.output, state->registry));
  const llvm::InitLLVM llvmSetup(argc, argv);
  return process(state->registry, flags, state->host, nullptr);
}

int Driver::runJob(llvm::ArrayRef<const char *> argv,
                   const std::atomic<bool> &stop) {
  llvm::cl::ResetAllOptionOccurrences();
  if (!llvm::cl::ParseCommandLineOptions(static_cast<int>(argv.size()),
                                         argv.data(), overview, &llvm::errs()))
    return EXIT_FAILURE;
  if (const std::optional<int> status = answer(*state->flags))
    return *status;
  const int status =
      process(state->registry, *state->flags, state->host, &stop);
  state->host = {};
  return status;
}

} // namespace perf
