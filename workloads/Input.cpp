#include "workloads/Input.h"

#include "cost-models/graph/Recognize.h"
#include "formats/WorkloadFile.h"
#include "formats/legacy/Advice.h"
#include "formats/legacy/Limits.h"
#include "formats/legacy/Upgrade.h"
#include "formats/models/Models.h"
#include "formats/onnx/Onnx.h"
#include "formats/onnx/Weights.h"
#include "formats/torch/Trace.h"
#include "workloads/GraphModule.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"

namespace perf {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

static llvm::Expected<Buffer> toBytecode(const Imported &imported,
                                         const std::string &file,
                                         const Accelerator *arch) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  if (failed(mlir::writeBytecodeToFile(
          *buildModule(context, imported, file, arch), os)))
    return makeError({file}, "cannot be turned into MLIR");
  return llvm::MemoryBuffer::getMemBufferCopy(bytes, file);
}

/// Upgrades old syntax, with a note on standard error, and explains what the
/// parser could only refuse.
static llvm::Expected<Buffer> prepareMlir(Buffer file, bool needsWork) {
  const llvm::StringRef name = file->getBufferIdentifier();
  const llvm::StringRef text = file->getBuffer();
  if (mlir::isBytecode(*file))
    return file;
  if (llvm::Error error = legacy::checkLimits(name, text))
    return error;
  // A test for --verify-diagnostics may be wrong on purpose.
  if (text.contains("// expected-error"))
    return file;
  const legacy::Outline outline = legacy::outlineOf(name, text);
  const std::optional<legacy::Upgraded> upgraded = legacy::upgrade(outline);
  if (llvm::Error error = legacy::checkMlirText(
          upgraded ? legacy::outlineOf(name, upgraded->text) : outline,
          needsWork))
    return error;
  if (!upgraded)
    return file;
  llvm::errs() << upgraded->note.loc.str()
               << ": note: " << upgraded->note.message << "\n";
  return llvm::MemoryBuffer::getMemBufferCopy(upgraded->text, name);
}

/// An ONNX model's weights do not reach the IR, and so are measured here.
static llvm::Error measureWeights(const SourceFile &file,
                                  const ImportOptions &options,
                                  std::vector<std::string> &densities,
                                  Imported &imported) {
  if (!onnx::isModel(file) || llvm::none_of(densities, data::needsConstants))
    return llvm::Error::success();
  llvm::Expected<data::Constants> weights = onnx::readWeights(file, options);
  if (!weights)
    return weights.takeError();
  llvm::Expected<std::vector<std::string>> sentences = data::applyDensityRules(
      imported.graph, std::exchange(densities, {}), /*arguments=*/0, *weights);
  if (!sentences)
    return sentences.takeError();
  llvm::append_range(imported.assumptions, *sentences);
  return llvm::Error::success();
}

llvm::Expected<Buffer> readWorkloadFiles(llvm::ArrayRef<std::string> paths,
                                         ImportOptions &options,
                                         std::vector<std::string> &densities,
                                         bool asWritten) {
  llvm::Expected<std::optional<Imported>> shipped =
      models::importNamed(paths, options);
  if (!shipped)
    return shipped.takeError();
  if (*shipped) {
    if (llvm::Error error = std::exchange(options.dims, {}).checkAllUsed())
      return error;
    return toBytecode(**shipped, paths.front(), options.arch);
  }
  std::vector<Buffer> buffers;
  std::vector<SourceFile> files;
  for (const std::string &path : paths) {
    if (llvm::Error error =
            loadWorkloadFile(path).moveInto(buffers.emplace_back()))
      return error;
    files.push_back({buffers.back()->getBufferIdentifier().str(),
                     buffers.back()->getBuffer()});
  }
  if (!options.phase.empty() &&
      (!models::isConfig(files.front()) || torch::isTrace(files.front())))
    return makeError({files.front().path},
                     "--phase applies only to a model's config; this file has "
                     "its shapes written in it");
  llvm::Expected<std::optional<Imported>> imported =
      importWorkload(files, options);
  if (!imported)
    return imported.takeError();
  if (*imported) {
    if (llvm::Error error = options.dims.checkAllUsed())
      return error;
    // A config and a trace have whole layers already.
    if (!asWritten && !models::isConfig(files.front()) &&
        !torch::isTrace(files.front()))
      if (auto found = graph::recognizeLayers((*imported)->graph))
        (*imported)->assumptions.push_back(std::move(*found));
    if (llvm::Error error =
            measureWeights(files.front(), options, densities, **imported))
      return error;
    options.dims = {};
    if ((*imported)->hasFunctions) {
      options.entry.clear();
      options.kinds.clear();
    }
    return toBytecode(**imported, files.front().path, options.arch);
  }
  if (paths.size() > 1)
    return makeError({}, "expected one workload, found '" + paths[0] +
                             "' and '" + paths[1] + "'");
  return prepareMlir(std::move(buffers.front()), options.arch != nullptr);
}

} // namespace perf
