// Finds and decodes the files of a set of traces.

#include "formats/chakra/Trace.h"

#include "formats/chakra/Groups.h"
#include "formats/chakra/Schema.h"
#include "support/Bytes.h"
#include "support/Gzip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"

#include <zlib.h>

#include <cmath>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;
namespace fs = llvm::sys::fs;

namespace perf::chakra {

using namespace schema;

namespace {

constexpr uint64_t mostBytes = 1U << 30, mostNodeBytes = 16U << 20;

struct Attribute {
  std::string key, text;
  double number = 0;
  std::vector<uint64_t> flags;
};

struct Metadata {
  /// PyTorch recorded it. Its control dependencies then name callers.
  bool recorded = false;
  /// Only the traces that are written here have these.
  std::optional<double> ranks, nodes;
};

/// One rank's file, as far as it is read before any node is.
struct RankFile {
  std::unique_ptr<llvm::MemoryBuffer> buffer;
  std::string unpacked;
  Metadata metadata;
  /// Where the nodes start, and how many there are.
  size_t start = 0, nodes = 0;

  StringRef bytes() const { return buffer ? buffer->getBuffer() : unpacked; }
};

/// PREFIX.N.et, and maybe ".gz".
struct SetName {
  std::string prefix, suffix;
  int64_t rank = 0;
  std::string file(int64_t of) const {
    return prefix + "." + std::to_string(of) + suffix;
  }
};

} // namespace

static bool takeVarint(StringRef &bytes, uint64_t &value) {
  unsigned length = 0;
  const char *problem = nullptr;
  // LLVM shifts too far in a longer one.
  constexpr size_t longest = 10;
  value = llvm::decodeULEB128(bytes.bytes_begin(), &length,
                              bytes.take_front(longest).bytes_end(), &problem);
  bytes = bytes.substr(length);
  return problem == nullptr;
}

static bool parse(StringRef bytes, Message &message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

/// Takes the bytes of the next message; none if they are cut short.
static std::optional<StringRef> takeBody(StringRef &bytes) {
  uint64_t length = 0;
  if (bytes.empty() || !takeVarint(bytes, length) || length > bytes.size())
    return std::nullopt;
  const StringRef body = bytes.take_front(length);
  bytes = bytes.drop_front(length);
  return body;
}

static bool takeMessage(StringRef &bytes, Message &message) {
  const std::optional<StringRef> body = takeBody(bytes);
  return body && body->size() <= mostNodeBytes && parse(*body, message);
}

static StringRef textOf(const Field &field) {
  const bool isText = field.type() == Field::TYPE_LENGTH_DELIMITED;
  return isText ? StringRef(field.length_delimited()) : StringRef();
}

static uint64_t integerOf(const Field &field) {
  if (field.type() == Field::TYPE_FIXED32)
    return field.fixed32();
  if (field.type() == Field::TYPE_FIXED64)
    return field.fixed64();
  return field.type() == Field::TYPE_VARINT ? field.varint() : 0;
}

/// A repeated field may be packed or not.
static bool appendIntegers(const Field &field, std::vector<uint64_t> &values) {
  if (field.type() == Field::TYPE_VARINT)
    values.push_back(field.varint());
  for (StringRef bytes = textOf(field); !bytes.empty();)
    if (!takeVarint(bytes, values.emplace_back()))
      return false;
  return true;
}

static std::optional<Attribute> attributeOf(const Field &outer) {
  Message message;
  if (!parse(textOf(outer), message))
    return std::nullopt;
  Attribute attribute;
  for (int i = 0; i < message.field_count(); ++i) {
    const Field &field = message.field(i);
    const uint64_t bits = integerOf(field);
    switch (field.number()) {
    case Key:
      attribute.key = textOf(field);
      break;
    case String:
      attribute.text = textOf(field);
      break;
    case Double:
      attribute.number = llvm::bit_cast<double>(bits);
      break;
    case Float:
      attribute.number = llvm::bit_cast<float>(uint32_t(bits));
      break;
    case Sint32:
    case Sint64:
      attribute.number = double(int64_t((bits >> 1) ^ -(bits & 1)));
      break;
    case BoolList: {
      Message list;
      if (!parse(textOf(field), list))
        return std::nullopt;
      for (int j = 0; j < list.field_count(); ++j)
        appendIntegers(list.field(j), attribute.flags);
      break;
    }
    default:
      if (field.type() != Field::TYPE_LENGTH_DELIMITED)
        attribute.number = double(int64_t(bits));
    }
  }
  return attribute;
}

/// None if `message` is not a trace's first.
static std::optional<Metadata> metadataOf(const Message &message) {
  Metadata metadata;
  for (int i = 0; i < message.field_count(); ++i) {
    const Field &field = message.field(i);
    const StringRef text = textOf(field);
    if (field.number() == Version && !text.empty() && llvm::isDigit(text[0]))
      continue;
    const std::optional<Attribute> attribute = attributeOf(field);
    if (field.number() != MetadataAttribute || !attribute ||
        attribute->key.empty())
      return std::nullopt;
    metadata.recorded |= attribute->key == "schema";
    if (attribute->key == "rank_count")
      metadata.ranks = attribute->number;
    if (attribute->key == "node_count")
      metadata.nodes = attribute->number;
  }
  return metadata;
}

/// Fills in `node`, whose type is `type`. Returns what is wrong, if anything.
static std::string applyAttributes(llvm::ArrayRef<Attribute> attributes,
                                   uint64_t type, Node &node) {
  std::string problem;
  const auto find = [&](StringRef key) -> const Attribute * {
    const auto *at = llvm::find_if(
        attributes, [&](const Attribute &each) { return each.key == key; });
    return at == attributes.end() ? nullptr : at;
  };
  const auto count = [&](StringRef key, bool needed = false) -> double {
    const Attribute *found = find(key);
    if (found && found->number >= 0 && found->number <= mostCount)
      return found->number;
    if (found)
      problem = "has a '" + key.str() + "' that is not from 0 to 2^62";
    else if (needed)
      problem = "lacks the attribute '" + key.str() + "'";
    return 0;
  };
  node.onHost = count("is_cpu_op") != 0;
  node.lane = int64_t(count(find("stream") && !node.onHost ? "stream" : "tid"));
  // An edit of the whole microseconds counts for more than the exact figure.
  if (const Seconds exact(count("duration_s"));
      find("duration_s") && std::abs((exact - node.duration).value) <= micro)
    node.duration = exact;
  if (type <= metadataNode)
    return problem;
  // On the host, communication is only the call that launches it.
  if (type < sendNode || type > collectiveNode ||
      (node.onHost && !find("comm_size"))) {
    node.kind = Node::Compute;
    node.ops = count("num_ops");
    node.size = Bytes(count("tensor_size"));
    return problem;
  }
  if (type != collectiveNode) {
    node.kind = type == sendNode ? Node::Send : Node::Receive;
    node.peer =
        int64_t(count(type == sendNode ? "comm_dst" : "comm_src", true));
    node.tag = int64_t(count("comm_tag"));
    node.size = Bytes(count("comm_size", true));
    return problem;
  }
  node.kind = Node::Collective;
  const double commType = count("comm_type", true);
  if (commType > barrier)
    return "has a 'comm_type' that Chakra does not define";
  node.collective = collectiveKinds[size_t(commType)];
  node.size = Bytes(count("comm_size", commType != barrier));
  if (const Attribute *group = find("pg_name"))
    node.group = group->text;
  if (const Attribute *levels = find("involved_dim"))
    for (size_t i = 0; i < std::min<size_t>(levels->flags.size(), 64); ++i)
      node.skippedLevels |= uint64_t(levels->flags[i] == 0) << i;
  return problem;
}

static Error damaged(StringRef file, size_t nodes) {
  return makeError({file.str()},
                   "the trace is cut short or damaged at its node number " +
                       Twine(nodes + 1) + "; copy or write it again");
}

static Error readNode(const Message &message, bool recorded, RankTrace &trace,
                      Workload &workload) {
  Node node;
  uint64_t type = 0;
  StringRef inputs;
  std::vector<Attribute> attributes;
  for (int i = 0; i < message.field_count(); ++i) {
    const Field &field = message.field(i);
    const int number = field.number();
    if (number == Id) {
      node.id = integerOf(field);
    } else if (number == Name) {
      node.name = textOf(field);
    } else if (number == Type) {
      type = integerOf(field);
    } else if (number == DurationMicros) {
      node.duration = Seconds(double(integerOf(field)) * micro);
    } else if (number == Inputs) {
      inputs = textOf(field);
    } else if (number == DataDeps || (number == ControlDeps && !recorded)) {
      if (!appendIntegers(field, node.after))
        return damaged(trace.file, trace.nodes.size());
    } else if (number == NodeAttribute) {
      std::optional<Attribute> attribute = attributeOf(field);
      if (!attribute)
        return damaged(trace.file, trace.nodes.size());
      attributes.push_back(std::move(*attribute));
    }
  }
  const std::string problem = applyAttributes(attributes, type, node);
  if (!problem.empty())
    return makeError({trace.file}, "node " + Twine(node.id) + " " + problem);
  trace.nodes.push_back(std::move(node));
  Message values;
  if (type != metadataNode || !parse(inputs, values) || values.empty())
    return Error::success();
  return readRecordedGroups(textOf(values.field(0)), trace.file, workload);
}

/// Fails if `file` has more than `room` nodes.
static Expected<RankFile> openRank(const std::string &file, size_t room) {
  RankFile rank;
  if (Error error = readBytes(file, mostBytes).moveInto(rank.buffer))
    return error;
  if (isGzip(rank.bytes())) {
    if (Error error =
            gunzip(rank.bytes(), file, mostBytes).moveInto(rank.unpacked))
      return error;
    rank.buffer.reset();
  }
  StringRef bytes = rank.bytes();
  Message message;
  if (!takeMessage(bytes, message))
    return damaged(file, 0);
  const std::optional<Metadata> metadata = metadataOf(message);
  if (!metadata)
    return makeError({file}, "does not start with a Chakra trace's metadata");
  rank.metadata = *metadata;
  rank.start = rank.bytes().size() - bytes.size();
  while (!bytes.empty()) {
    const std::optional<StringRef> body = takeBody(bytes);
    if (!body)
      return damaged(file, rank.nodes);
    if (++rank.nodes > room)
      return makeError({file}, "the traces pass the limit of " +
                                   Twine(mostNodes) + " nodes in all");
    if (body->size() > mostNodeBytes)
      return makeError({file}, "its node number " + Twine(rank.nodes) +
                                   " is over the limit of " +
                                   Twine(mostNodeBytes >> 20) + " MiB");
  }
  if (metadata->nodes && *metadata->nodes > double(rank.nodes))
    return damaged(file, rank.nodes);
  return rank;
}

static Error addRank(const std::string &file, const RankFile &rank,
                     Workload &workload) {
  RankTrace trace{file};
  trace.nodes.reserve(rank.nodes);
  Message message;
  for (StringRef bytes = rank.bytes().drop_front(rank.start); !bytes.empty();) {
    if (!takeMessage(bytes, message))
      return damaged(file, trace.nodes.size());
    if (Error error =
            readNode(message, rank.metadata.recorded, trace, workload))
      return error;
  }
  if (rank.metadata.recorded && workload.ranks.empty())
    workload.assumptions.emplace_back(
        "Control dependencies are ignored: in a recorded trace they name each "
        "node's caller.");
  workload.ranks.push_back(std::move(trace));
  workload.files.push_back(file);
  return Error::success();
}

static std::optional<SetName> setNameOf(StringRef path) {
  for (const StringRef suffix : {".et", ".et.gz"}) {
    if (!fs::is_regular_file(path) && fs::exists(path + ".0" + suffix))
      return SetName{path.str(), suffix.str()};
    if (!path.ends_with(suffix))
      continue;
    const auto [prefix, digits] = path.drop_back(suffix.size()).rsplit('.');
    if (unsigned rank = 0; !digits.getAsInteger(10, rank) && rank < mostRanks &&
                           digits == std::to_string(rank))
      return SetName{prefix.str(), suffix.str(), rank};
  }
  return std::nullopt;
}

bool isTrace(StringRef path) {
  if (path.ends_with(".et") || path.ends_with(".et.gz") || setNameOf(path))
    return true;
  // Looking into a pipe would use it up.
  gzFile file =
      fs::is_regular_file(path) ? gzopen(path.str().c_str(), "rb") : nullptr;
  if (!file)
    return false;
  std::array<char, 4096> start{};
  StringRef bytes(start.data(), std::max(gzread(file, start.data(), 4096), 0));
  gzclose(file);
  Message message;
  return takeMessage(bytes, message) && !message.empty() && metadataOf(message);
}

/// The files of the set of `name` that exist, by rank.
static std::map<int64_t, std::string> filesOf(const SetName &name) {
  namespace path = llvm::sys::path;
  std::map<int64_t, std::string> files;
  const StringRef folder = path::parent_path(name.prefix);
  std::error_code code;
  for (fs::directory_iterator at(folder.empty() ? "." : folder, code), end;
       at != end && !code; at.increment(code))
    if (const std::optional<SetName> other = setNameOf(at->path());
        other && path::filename(other->prefix) == path::filename(name.prefix) &&
        (other->suffix == name.suffix || !files.contains(other->rank)))
      files[other->rank] =
          SetName{name.prefix, other->suffix}.file(other->rank);
  return files;
}

Expected<Workload> readWorkload(StringRef path, StringRef groupsFile) {
  const std::optional<SetName> name = setNameOf(path);
  std::map<int64_t, std::string> files;
  if (name && fs::exists(name->file(name->rank)))
    files = filesOf(*name);
  // A rank by itself stands for all, whichever it is.
  if (files.size() <= 1)
    files = {{0, name ? name->file(name->rank) : path.str()}};

  // Every file is counted before any is decoded, so a refusal is quick. Only
  // the first stays open, as it may be a pipe.
  RankFile first;
  size_t room = mostNodes;
  int64_t ranks = files.rbegin()->first + 1;
  for (int64_t rank = 0; rank < ranks; ++rank) {
    if (!files.contains(rank))
      return makeError({name ? name->file(rank) : path.str()},
                       "the trace of rank " + Twine(rank) + " of " +
                           Twine(ranks) + " is missing");
    Expected<RankFile> file = openRank(files[rank], room);
    if (!file)
      return file.takeError();
    room -= file->nodes;
    if (rank > 0)
      continue;
    first = std::move(*file);
    if (const double stated = first.metadata.ranks.value_or(0);
        name && stated >= 1 && stated <= mostRanks)
      ranks = int64_t(stated);
  }
  Workload workload;
  if (Error error = addRank(files[0], first, workload))
    return error;
  for (int64_t rank = 1; rank < ranks; ++rank) {
    Expected<RankFile> file = openRank(files[rank], mostNodes);
    if (Error error =
            file ? addRank(files[rank], *file, workload) : file.takeError())
      return error;
  }
  std::string groups = groupsFile.str();
  if (groups.empty() && name && fs::exists(name->prefix + ".groups.json"))
    groups = name->prefix + ".groups.json";
  if (!groups.empty())
    if (Error error = readGroupsFile(groups, workload))
      return error;
  return workload;
}

} // namespace perf::chakra
