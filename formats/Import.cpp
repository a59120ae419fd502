#include "formats/Import.h"

#include "formats/maestro/Maestro.h"
#include "formats/models/Models.h"
#include "formats/onnx/Onnx.h"
#include "formats/scalesim/Topology.h"
#include "formats/stablehlo/StableHlo.h"
#include "formats/timeloop/Timeloop.h"
#include "formats/torch/Run.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

#include <numeric>

namespace perf {

namespace {
struct Reader {
  /// Must be quick, and say no to MLIR.
  bool (*recognises)(const SourceFile &);
  llvm::Expected<Imported> (*read)(llvm::ArrayRef<SourceFile>,
                                   const ImportOptions &);
};
} // namespace

static const std::vector<Reader> readers = {
    {onnx::isModel, onnx::readModel},
    {stablehlo::isModule, stablehlo::readModule},
    {torch::isTrace, torch::importTrace},
    {isTimeloop, importTimeloop},
    {models::isConfig, models::importConfig},
    {maestro::isMapping, maestro::readMapping},
    {scalesim::isTopology, scalesim::readTopology},
};

static bool isHardware(const SourceFile &file) {
  const std::string extension = llvm::sys::path::extension(file.path).lower();
  if (extension == ".m")
    return maestro::isHardware(file) && !maestro::isMapping(file);
  if (extension == ".yaml" || extension == ".yml")
    return file.contents.contains("\nhierarchy:") ||
           file.contents.contains("\nextends:");
  return extension == ".cfg";
}

/// Whether `file` is YAML of ours that has `key` at its top level.
static bool hasKey(const SourceFile &file, llvm::StringRef key) {
  return llvm::is_contained({".yaml", ".yml"},
                            llvm::sys::path::extension(file.path).lower()) &&
         file.contents.contains("format:") &&
         file.contents.contains(("\n" + key + ":").str());
}

llvm::Expected<std::optional<Imported>>
importWorkload(llvm::ArrayRef<SourceFile> files, const ImportOptions &options) {
  for (const SourceFile &file : files)
    if (isHardware(file))
      return makeError({file.path},
                       "this is hardware, not a workload; give it as --arch=" +
                           file.path);
  if (hasKey(files.front(), "vary") || hasKey(files.front(), "scenario"))
    return makeError(
        {files.front().path},
        "this is a sweep, not a workload; give it to perf-explore");
  if (hasKey(files.front(), "workload") && hasKey(files.front(), "hardware"))
    return makeError({files.front().path},
                     "this is a scenario, not a workload; give it as "
                     "--scenario=" +
                         files.front().path);
  for (const Reader &reader : readers)
    if (reader.recognises(files.front()))
      return reader.read(files, options);
  return std::nullopt;
}

llvm::Error addLayer(Graph &graph, std::string name, SourceLoc loc,
                     LoopNest nest) {
  GraphOp op{std::move(name), std::move(loc)};
  const auto tooLarge = [&] {
    return makeError(op.loc, op.name + " has 2^63 points or more; split it");
  };
  int64_t points = 1;
  for (const Dim &dim : nest.dims)
    if (llvm::MulOverflow(points, dim.size, points))
      return tooLarge();
  for (const TensorAccess &access :
       llvm::concat<const TensorAccess>(nest.inputs, nest.outputs)) {
    const std::optional<std::vector<int64_t>> shape = shapeOf(nest, access);
    if (!shape)
      return tooLarge();
    (op.inputs.size() < nest.inputs.size() ? op.inputs : op.outputs)
        .push_back(graph.tensors.size());
    graph.tensors.push_back({std::reduce(shape->begin(), shape->end(),
                                         int64_t(1), std::multiplies()),
                             access.type, access.kind, access.keepsType});
  }
  op.kernel = std::move(nest);
  graph.ops.push_back(std::move(op));
  return llvm::Error::success();
}

} // namespace perf
