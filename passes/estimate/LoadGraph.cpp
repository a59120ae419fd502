#include "passes/estimate/LoadGraph.h"

#include "cost-models/graph/Precision.h"
#include "cost-models/sparse/Encoding.h"
#include "dialects/Convert.h"
#include "dialects/Densities.h"
#include "dialects/Perf.h"
#include "formats/models/Models.h"
#include "passes/Passes.h"
#include "passes/estimate/Workload.h"
#include "workloads/Input.h"
#include "workloads/ModuleGraph.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

namespace perf {

/// Takes what is wanted of a lowered module, or emits an error.
using Reader = function_ref<LogicalResult(ModuleOp)>;

static LogicalResult lower(std::unique_ptr<llvm::MemoryBuffer> buffer,
                           LowerPassOptions options, MLIRContext &context,
                           Reader read) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  const OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  PassManager pm(&context);
  pm.addPass(createLowerPass(std::move(options)));
  return failed(pm.run(*module)) ? failure() : read(*module);
}

static llvm::Error readLowered(const std::string &path, ImportOptions &options,
                               ArrayRef<std::string> precision,
                               std::vector<std::string> densities,
                               Reader read) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> buffer =
      readWorkloadFiles(path, options, densities);
  if (!buffer)
    return buffer.takeError();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registry.insert<ir::PerfDialect>();
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::Error errors = llvm::Error::success();
  const ScopedDiagnosticHandler collect(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    std::vector<Note> notes;
    for (const Diagnostic &note : diagnostic.getNotes())
      notes.push_back({ir::toSourceLoc(note.getLocation()), note.str()});
    errors = llvm::joinErrors(
        std::move(errors), makeError(ir::toSourceLoc(diagnostic.getLocation()),
                                     diagnostic.str(), std::move(notes)));
  });
  const LogicalResult result =
      lower(std::move(*buffer),
            {llvm::to_vector(options.kinds), options.entry,
             llvm::to_vector(options.dims.entries()),
             llvm::to_vector(precision), llvm::to_vector(densities)},
            context, read);
  if (errors)
    return errors;
  if (failed(result))
    return makeError({path}, "cannot be lowered");
  return llvm::Error::success();
}

static LogicalResult take(ModuleOp module, FailureOr<ModuleGraph> read,
                          Imported &imported) {
  if (succeeded(read))
    imported = {std::move(read->graph), ir::assumptionsOf(module)};
  return read;
}

static llvm::Expected<Imported> readFile(const std::string &path,
                                         ImportOptions &options) {
  Imported imported;
  if (llvm::Error error =
          readLowered(path, options, {}, {}, [&](ModuleOp module) {
            return take(module, readGraph(module, nullptr), imported);
          }))
    return error;
  return imported;
}

static llvm::Expected<Imported> readAny(const std::string &name,
                                        ImportOptions &options) {
  llvm::Expected<std::optional<Imported>> shipped =
      models::importNamed(name, options);
  if (!shipped)
    return shipped.takeError();
  if (!*shipped)
    return readFile(name, options);
  if (llvm::Error error = options.dims.checkAllUsed())
    return error;
  return std::move(**shipped);
}

llvm::Expected<Imported> loadGraph(const std::string &name,
                                   ImportOptions options,
                                   ArrayRef<std::string> precision) {
  llvm::Expected<graph::Precision> types = graph::Precision::parse(precision);
  if (!types)
    return types.takeError();
  llvm::Expected<Imported> imported = readAny(name, options);
  if (imported && !precision.empty()) {
    graph::applyPrecision(imported->graph, *types);
    imported->assumptions.push_back("The workload is recast: " + types->str() +
                                    ".");
  }
  return imported;
}

/// Clears the assumptions of `module`, since they may name folders.
static std::string digestOf(ModuleOp module) {
  module->removeAttr(ir::PerfDialect::assumptionsAttrName);
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().printGenericOpForm().assumeVerified());
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)));
}

llvm::Expected<Lowered> loadLowered(const std::string &name,
                                    ImportOptions options,
                                    ArrayRef<std::string> precision,
                                    ArrayRef<std::string> densities) {
  Lowered lowered;
  const auto read = [&](ModuleOp module) {
    if (failed(take(module,
                    options.arch ? readExpanded(module, *options.arch)
                                 : readGraph(module, nullptr),
                    lowered)))
      return failure();
    if (const auto formats =
            module->getAttrOfType<DictionaryAttr>(ir::formatsAttrName))
      for (const Slot slot : {InputSlot, WeightSlot})
        if (const auto text = formats.getAs<StringAttr>(slotName(slot)))
          lowered.formats.emplace_back(slot, *sparse::parseEncoding(text));
    lowered.digest = digestOf(module);
    return success();
  };
  if (llvm::Error error =
          readLowered(name, options, precision, densities.vec(), read))
    return error;
  return lowered;
}

} // namespace perf
