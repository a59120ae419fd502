// Workloads of every format, as far as a graph.

#include "test/fuzz/Readers.h"

#include "cost-models/graph/Precision.h"
#include "dialects/Convert.h"
#include "dialects/Perf.h"
#include "formats/Hardware.h"
#include "workloads/Input.h"
#include "workloads/ModuleGraph.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using llvm::Error;

namespace perf::fuzz {

static std::string textOf(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().assumeVerified());
  return text;
}

/// Knows no dialect but `perf` and `func`: the others' parsers are MLIR's own.
static Error readModule(std::unique_ptr<llvm::MemoryBuffer> buffer,
                        const Accelerator *arch) {
  const bool isText = !isBytecode(*buffer);
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<ir::PerfDialect, func::FuncDialect>();
  context.printOpOnDiagnostic(false);
  Error errors = Error::success();
  const ScopedDiagnosticHandler collect(&context, [&](Diagnostic &diagnostic) {
    errors = joinErrors(
        std::move(errors),
        makeError(ir::toSourceLoc(diagnostic.getLocation()), diagnostic.str()));
  });
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  const auto module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module || failed(readGraph(*module, arch)) || !isText)
    return errors;
  const std::string text = textOf(*module);
  const auto again = parseSourceString<ModuleOp>(text, &context);
  require(again && textOf(*again) == text, "printed IR reads back:\n" + text);
  return errors;
}

Error readWorkload(const Bundle &bundle) {
  if (Error error =
          graph::Precision::parse(bundle.all("precision")).takeError())
    return error;
  ImportOptions options{.phase = bundle.last("phase"),
                        .entry = bundle.last("entry"),
                        .kinds = bundle.all("kind")};
  if (Error error = Dims::parse(bundle.all("dim")).moveInto(options.dims))
    return error;
  std::optional<Accelerator> arch;
  if (const std::string name = bundle.last("arch"); !name.empty()) {
    if (Error error = loadHardware(name).moveInto(arch))
      return error;
    options.arch = &*arch;
  }
  std::vector<std::string> paths = bundle.all("input");
  paths.insert(paths.begin(), bundle.path());
  std::vector<std::string> densities = bundle.all("density");
  auto buffer = readWorkloadFiles(paths, options, densities);
  if (!buffer)
    return buffer.takeError();
  if (!isBytecode(**buffer) && !(*buffer)->getBuffer().contains("perf."))
    return Error::success();
  return readModule(std::move(*buffer), options.arch);
}

} // namespace perf::fuzz
