// Reads ONNX's protobuf messages into a `Model`.
//
// No protobuf type leaves this file, nothing is registered with protobuf, and
// it is never shut down: the process may hold other users of it, or copies.

#include "formats/onnx/Model.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"

// The library is built with its classical machine-learning types.
#define ONNX_ML
#include <google/protobuf/wire_format_lite.h>
#include <onnx/onnx_pb.h>

namespace proto = ::onnx;
using google::protobuf::internal::WireFormatLite;
using llvm::StringRef;

namespace perf::onnx {

// Fields that are newer than the library, which keeps them as unknown ones.
static constexpr int nodeOverload = 8, nodeMetadata = 9;
static constexpr int functionDefaults = 11, functionOverload = 13;

static constexpr size_t mostRecords = 3'000'000;

std::optional<ElementType> typeOfCode(int64_t code) {
  static constexpr StringRef names[] = {
      "",    "f32", "i8",  "i8",  "i16", "i16", "i32",  "i64", "",   "i1",
      "f16", "f64", "i32", "i64", "",    "",    "bf16", "f8",  "f8", "f8",
      "f8",  "i4",  "i4",  "f4",  "f8",  "i2",  "i2",   "f6",  "f6"};
  if (code < 0 || code >= std::ssize(names))
    return std::nullopt;
  return ElementType::parse(names[code]);
}

/// Parses `bytes` into `message`, but for the field `number`, whose contents
/// are added to `held` without being read.
static bool parseAround(StringRef bytes, int number,
                        google::protobuf::MessageLite &message,
                        std::vector<StringRef> &held) {
  google::protobuf::io::CodedInputStream stream(bytes.bytes_begin(),
                                                int(bytes.size()));
  const uint32_t wanted = WireFormatLite::MakeTag(
      number, WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
  std::string rest;
  for (size_t begin = 0; begin < bytes.size();
       begin = stream.CurrentPosition()) {
    const uint32_t tag = stream.ReadTag();
    int length = 0;
    if (tag != wanted) {
      if (!WireFormatLite::SkipField(&stream, tag))
        return false;
      rest += bytes.slice(begin, stream.CurrentPosition());
    } else if (stream.ReadVarintSizeAsInt(&length) && stream.Skip(length)) {
      held.push_back(bytes.substr(stream.CurrentPosition() - length, length));
    } else {
      return false;
    }
  }
  // Each subgraph is three messages deep, and the translator has the limit.
  constexpr int mostNested = 3 * 100;
  google::protobuf::io::CodedInputStream others(StringRef(rest).bytes_begin(),
                                                int(rest.size()));
  others.SetRecursionLimit(mostNested);
  return message.ParseFromCodedStream(&others) &&
         others.ConsumedEntireMessage();
}

/// How many fields `bytes` has, at its top level and before any damage.
static size_t countFields(StringRef bytes) {
  google::protobuf::io::CodedInputStream stream(bytes.bytes_begin(),
                                                int(bytes.size()));
  size_t count = 0;
  while (WireFormatLite::SkipField(&stream, stream.ReadTag()))
    ++count;
  return count;
}

static std::vector<std::string>
newFields(const google::protobuf::UnknownFieldSet &fields, int number) {
  std::vector<std::string> found;
  for (int index = 0; index < fields.field_count(); ++index)
    if (const auto &field = fields.field(index);
        field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      found.push_back(field.length_delimited());
  return found;
}

/// Names reach terminals and reports, so they must be printable.
static std::string clean(const std::string &name) {
  std::string text =
      llvm::json::isUTF8(name) ? name : llvm::json::fixUTF8(name);
  for (char &letter : text)
    letter = uint8_t(letter) < ' ' ? '?' : letter;
  return text;
}

static std::string domainOf(const std::string &domain) {
  return domain == "ai.onnx" ? "" : clean(domain);
}

/// PyTorch lists a node's scopes, as in "['', 'layer1', 'layer1.0', 'relu']".
/// The last is the node itself.
static std::string moduleOf(const proto::NodeProto &node) {
  for (const std::string &bytes :
       newFields(node.unknown_fields(), nodeMetadata)) {
    proto::StringStringEntryProto entry;
    if (entry.ParseFromString(bytes) &&
        entry.key() == "pkg.torch.onnx.name_scopes") {
      const StringRef outer = StringRef(entry.value()).rsplit("', '").first;
      return clean(outer.rsplit("', '").second.str());
    }
  }
  return "";
}

template <typename Element> static Numbers decode(StringRef bytes) {
  Numbers numbers;
  for (; bytes.size() >= sizeof(Element); bytes = bytes.substr(sizeof(Element)))
    numbers.push_back(llvm::support::endian::read<Element>(
        bytes.data(), llvm::endianness::little));
  return numbers;
}

template <typename List> static Numbers numbersOf(const List &list) {
  return {list.begin(), list.end()};
}

/// Empty for a type that shape arithmetic does not use.
static Numbers numbersOf(const proto::TensorProto &tensor, StringRef bytes) {
  const bool raw = !bytes.empty();
  switch (tensor.data_type()) {
  case proto::TensorProto::FLOAT:
    return raw ? decode<float>(bytes) : numbersOf(tensor.float_data());
  case proto::TensorProto::DOUBLE:
    return raw ? decode<double>(bytes) : numbersOf(tensor.double_data());
  case proto::TensorProto::INT64:
    return raw ? decode<int64_t>(bytes) : numbersOf(tensor.int64_data());
  case proto::TensorProto::INT32:
    return raw ? decode<int32_t>(bytes) : numbersOf(tensor.int32_data());
  case proto::TensorProto::BOOL:
    return raw ? decode<uint8_t>(bytes) : numbersOf(tensor.int32_data());
  case proto::TensorProto::FLOAT16:
  case proto::TensorProto::BFLOAT16: {
    Numbers numbers =
        raw ? decode<uint16_t>(bytes) : numbersOf(tensor.int32_data());
    for (Number &number : numbers)
      number = llvm::APFloat(tensor.data_type() == proto::TensorProto::FLOAT16
                                 ? llvm::APFloat::IEEEhalf()
                                 : llvm::APFloat::BFloat(),
                             llvm::APInt(16, uint16_t(int64_t(number))))
                   .convertToDouble();
    return numbers;
  }
  default:
    return {};
  }
}

static Declared declaredOf(const proto::ValueInfoProto &info) {
  const proto::TypeProto::Tensor &tensor = info.type().tensor_type();
  Declared declared{clean(info.name()), typeOfCode(tensor.elem_type())};
  if (!tensor.has_shape())
    return declared;
  declared.shape.emplace();
  for (const auto &dim : tensor.shape().dim())
    declared.shape->push_back(
        {dim.has_dim_value() ? dim.dim_value() : -1,
         dim.dim_param() == "?" ? "" : clean(dim.dim_param())});
  return declared;
}

namespace {
class Converter {
public:
  explicit Converter(Model &model) : model(model) {}

  Constant constant(const proto::TensorProto &tensor, StringRef bytes = {}) {
    if (!tensor.raw_data().empty())
      bytes = *model.buffers.emplace_back(
          std::make_unique<std::string>(tensor.raw_data()));
    Constant made{clean(tensor.name()),
                  {tensor.dims().begin(), tensor.dims().end()},
                  tensor.data_type()};
    made.bytes = bytes;
    llvm::append_range(made.listed, tensor.float_data());
    llvm::append_range(made.listed, tensor.double_data());
    llvm::append_range(made.listed, tensor.int32_data());
    for (const auto &entry : tensor.external_data())
      made.external[entry.key()] = entry.value();

    Number count = 1;
    for (const int64_t size : made.shape)
      count *= size;
    if (count <= mostNumbers && bytes.size() <= mostNumbers * sizeof(int64_t))
      if (Numbers numbers = numbersOf(tensor, bytes); numbers.size() == count)
        made.numbers = std::move(numbers);
    return made;
  }

  Body body(const proto::GraphProto &graph) {
    Body made;
    for (const auto &info : graph.input())
      made.inputs.push_back(declaredOf(info));
    for (const auto &info : graph.output())
      made.outputs.push_back(declaredOf(info));
    for (const auto &info : graph.value_info())
      made.others.push_back(declaredOf(info));
    for (const auto &tensor : graph.initializer())
      made.constants.push_back(constant(tensor));
    for (const auto &tensor : graph.sparse_initializer())
      made.constants.push_back(constant(tensor));
    for (const auto &each : graph.node())
      made.nodes.push_back(node(each));
    return made;
  }

  void addFunction(const proto::FunctionProto &function) {
    const google::protobuf::UnknownFieldSet &more = function.unknown_fields();
    Body made;
    for (const std::string &name : function.input())
      made.inputs.push_back({clean(name)});
    for (const std::string &name : function.output())
      made.outputs.push_back({clean(name)});
    for (const auto &each : function.node())
      made.nodes.push_back(node(each));
    for (const std::string &bytes : newFields(more, functionDefaults))
      if (proto::AttributeProto given; given.ParseFromString(bytes))
        made.defaults[given.name()] = attribute(given);
    model.functions[{domainOf(function.domain()), clean(function.name()),
                     llvm::join(newFields(more, functionOverload), "")}] =
        std::move(made);
  }

private:
  static Constant constant(const proto::SparseTensorProto &tensor) {
    return {clean(tensor.values().name()),
            {tensor.dims().begin(), tensor.dims().end()},
            tensor.values().data_type()};
  }

  Attribute attribute(const proto::AttributeProto &given) {
    Attribute made{numbersOf(given.ints())};
    llvm::append_range(made.numbers, given.floats());
    // Some writers leave out a value of 0.
    if (given.has_i() || given.type() == proto::AttributeProto::INT)
      made.numbers = {Number(given.i())};
    if (given.has_f() || given.type() == proto::AttributeProto::FLOAT)
      made.numbers = {given.f()};
    if (given.has_s())
      made.texts.push_back(clean(given.s()));
    for (const std::string &text : given.strings())
      made.texts.push_back(clean(text));
    if (given.has_t())
      made.tensor = std::make_shared<Constant>(constant(given.t()));
    if (given.has_sparse_tensor())
      made.tensor = std::make_shared<Constant>(constant(given.sparse_tensor()));
    if (given.has_g())
      made.body = std::make_shared<Body>(body(given.g()));
    made.reference = given.ref_attr_name();
    return made;
  }

  Node node(const proto::NodeProto &given) {
    Node made{clean(given.name()),
              clean(given.op_type()),
              domainOf(given.domain()),
              llvm::join(newFields(given.unknown_fields(), nodeOverload), ""),
              moduleOf(given),
              ++nodes};
    llvm::append_range(made.inputs, llvm::map_range(given.input(), clean));
    llvm::append_range(made.outputs, llvm::map_range(given.output(), clean));
    for (const auto &each : given.attribute())
      made.attributes[each.name()] = attribute(each);
    return made;
  }

  Model &model;
  unsigned nodes = 0;
};
} // namespace

llvm::Expected<Model> parseModel(StringRef bytes, const std::string &path) {
  if (bytes.size() > size_t(std::numeric_limits<int>::max()))
    return makeError({path}, "an ONNX file cannot be larger than 2 GiB; save "
                             "it with its weights as external data");
  const auto damaged = [&](const char *fault) {
    return makeError({path}, llvm::Twine("this ONNX file is ") + fault,
                     {{{},
                       "it has " + std::to_string(bytes.size()) +
                           " bytes; copy, download or export it again"}});
  };
  proto::ModelProto file;
  proto::GraphProto graph;
  std::vector<StringRef> graphs, initializers;
  if (!parseAround(bytes, proto::ModelProto::kGraphFieldNumber, file, graphs))
    return damaged("truncated or damaged: it ends inside a record");
  if (graphs.empty())
    return damaged("truncated: it has no graph");
  if (file.ir_version() >= 3 && file.opset_import().empty())
    return damaged("truncated: it names no opset");
  if (countFields(graphs[0]) > mostRecords)
    return makeError(
        {path},
        "the graph passes the limit of " + llvm::Twine(mostRecords) +
            " nodes, initializers and declared values; cost a part of it");
  if (graphs.size() > 1 ||
      !parseAround(graphs[0], proto::GraphProto::kInitializerFieldNumber, graph,
                   initializers))
    return damaged(
        "damaged: its graph cannot be read, or it nests more than 64 deep");

  Model model;
  Converter convert(model);
  model.main = convert.body(graph);
  for (const StringRef initializer : initializers) {
    proto::TensorProto tensor;
    std::vector<StringRef> data = {""};
    if (!parseAround(initializer, proto::TensorProto::kRawDataFieldNumber,
                     tensor, data))
      return damaged("damaged: an initializer cannot be read");
    model.main.constants.push_back(convert.constant(tensor, data.back()));
  }
  for (const auto &function : file.functions())
    convert.addFunction(function);
  for (const auto &opset : file.opset_import())
    if (domainOf(opset.domain()).empty())
      model.opset = opset.version();
  return model;
}

} // namespace perf::onnx
