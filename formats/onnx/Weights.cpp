#include "formats/onnx/Weights.h"

#include "formats/onnx/Onnx.h"
#include "support/Inputs.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <set>

namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;

namespace perf::onnx {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

static llvm::Expected<Buffer>
readExternal(const Constant &constant, const std::string &path, uint64_t size) {
  const std::string &location = constant.external.at("location");
  const auto fail = [&](const llvm::Twine &why) {
    return makeError({path},
                     "the values of '" + constant.name + "' are in '" +
                         location + "', which " + why,
                     {{{},
                       "put it beside the model, or give the density as a "
                       "number"}});
  };
  if (paths::is_absolute(location) ||
      llvm::is_contained(
          llvm::make_range(paths::begin(location), paths::end(location)), ".."))
    return fail("is outside the model's folder");
  llvm::SmallString<128> file = paths::parent_path(path);
  paths::append(file, location);
  uint64_t offset = 0, length = 0;
  if (!fs::is_regular_file(file) || fs::file_size(file, length))
    return fail("cannot be read");
  const auto given = constant.external.find("offset");
  if ((given != constant.external.end() &&
       llvm::StringRef(given->second).getAsInteger(10, offset)) ||
      offset > length || size > length - offset)
    return fail("is too short for them");
  noteInput(file);
  auto slice = llvm::MemoryBuffer::getFileSlice(file, size, offset);
  if (!slice)
    return fail("cannot be read: " + slice.getError().message());
  return std::move(*slice);
}

static llvm::Expected<std::optional<sparse::Nonzeros>>
nonzerosOf(const Constant &constant, const std::string &path) {
  const std::optional<ElementType> type = typeOfCode(constant.code);
  if (!type || type->bits % 8 != 0)
    return std::nullopt;
  const bool isFloat = type->kind != ElementType::Integer;
  sparse::Nonzeros data{.shape = constant.shape, .loc = {path}};
  if (std::ssize(constant.listed) == data.size()) {
    const float minusZero =
        isFloat && type->bits <= 16 ? float(1 << (type->bits - 1)) : 0;
    for (const auto [place, value] : llvm::enumerate(constant.listed))
      if (value != 0 && value != minusZero)
        data.add(int64_t(place));
    return data;
  }

  const unsigned width = type->bits / 8;
  const uint64_t size = llvm::SaturatingMultiply<uint64_t>(data.size(), width);
  Buffer external;
  if (constant.external.contains("location"))
    if (llvm::Error error =
            readExternal(constant, path, size).moveInto(external))
      return error;
  const llvm::StringRef bytes =
      external ? external->getBuffer() : constant.bytes;
  if (bytes.size() != size)
    return std::nullopt;
  data.scan(bytes, width, isFloat);
  return data;
}

/// The names of the values that reach their products transposed. A graph's
/// views have no layout, and so do not tell.
static std::set<std::string> findTransposed(const Body &body) {
  std::set<std::string> names;
  for (const Node &node : llvm::reverse(body.nodes)) {
    if (node.inputs.empty() || node.outputs.empty())
      continue;
    const bool passesOn = llvm::is_contained(
        {"Cast", "Identity", "QuantizeLinear", "DequantizeLinear"},
        llvm::StringRef(node.type));
    if (node.type == "Transpose" ||
        (passesOn && names.contains(node.outputs[0])))
      names.insert(node.inputs[0]);
    for (const auto [key, input] :
         llvm::zip(std::array{"transA", "transB"}, node.inputs))
      if (const auto flag = node.attributes.find(key);
          flag != node.attributes.end() && flag->second.numbers == Numbers{1})
        names.insert(input);
  }
  return names;
}

llvm::Expected<data::Constants> readWeights(const SourceFile &file,
                                            const ImportOptions &options) {
  llvm::Expected<Model> parsed = parseModel(file.contents, file.path);
  if (!parsed)
    return parsed.takeError();
  const auto model = std::make_shared<const Model>(std::move(*parsed));
  llvm::Expected<Translation> made = translate(*model, file.path, options);
  if (!made)
    return made.takeError();
  std::erase_if(made->weights, [&](const auto &entry) {
    return made->imported.graph.tensors[entry.first].type !=
           typeOfCode(entry.second->code);
  });
  return
      [model, weights = std::move(made->weights), path = file.path,
       transposed = findTransposed(model->main)](
          const GraphOp &op,
          unsigned factor) -> llvm::Expected<std::optional<sparse::Nonzeros>> {
        const auto found = weights.find(op.inputs[factor]);
        if (found == weights.end())
          return std::nullopt;
        const Constant &constant = *found->second;
        auto values = nonzerosOf(constant, path);
        if (values && *values && constant.shape.size() == 2 &&
            transposed.contains(constant.name)) {
          (*values)->shape = {constant.shape[1], constant.shape[0]};
          (*values)->columnMajor = true;
        }
        return values;
      };
}

} // namespace perf::onnx
