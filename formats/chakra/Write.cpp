// Encodes the files of a set of traces.

#include "formats/chakra/Schema.h"
#include "formats/chakra/Trace.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LEB128.h"

#include <cmath>

using llvm::StringRef;

namespace perf::chakra {

using namespace schema;

static std::string bytesOf(const Message &message) {
  std::string bytes;
  message.SerializeToString(&bytes);
  return bytes;
}

static void addAttribute(Message &owner, int field, const std::string &key,
                         AttributeField type, double value,
                         const std::string &text = "") {
  Message attribute;
  attribute.AddLengthDelimited(Key, key);
  if (type == String)
    attribute.AddLengthDelimited(type, text);
  else if (type == Double)
    attribute.AddFixed64(type, llvm::bit_cast<uint64_t>(value));
  else
    attribute.AddVarint(type, uint64_t(std::ceil(std::min(value, mostCount))));
  owner.AddLengthDelimited(field, bytesOf(attribute));
}

static void putMessage(llvm::raw_ostream &os, const Message &message) {
  const std::string bytes = bytesOf(message);
  llvm::encodeULEB128(bytes.size(), os);
  os << bytes;
}

/// Attributes have the types that ASTRA-sim reads them as.
static void putNode(llvm::raw_ostream &os, const Node &node, int64_t rank,
                    uint64_t micros) {
  static constexpr uint64_t types[] = {metadataNode, computeNode, sendNode,
                                       receiveNode, collectiveNode};
  Message message;
  const auto add = [&](const std::string &key, AttributeField type,
                       double value, const std::string &text = "") {
    addAttribute(message, NodeAttribute, key, type, value, text);
  };
  message.AddVarint(Id, node.id);
  message.AddLengthDelimited(Name, llvm::json::isUTF8(node.name)
                                       ? node.name
                                       : llvm::json::fixUTF8(node.name));
  message.AddVarint(Type, types[node.kind]);
  for (const uint64_t id : node.after)
    message.AddVarint(DataDeps, id);
  message.AddVarint(DurationMicros, micros);
  add("is_cpu_op", Bool, node.onHost ? 1 : 0);
  if (node.lane != 0)
    add("tid", Int64, double(node.lane));
  if (node.duration > Seconds())
    add("duration_s", Double, node.duration.value);
  if (node.kind == Node::Compute) {
    add("num_ops", Int64, node.ops);
    add("tensor_size", Uint64, node.size.value);
  } else if (node.kind == Node::Collective) {
    add("comm_type", Int64, double(commTypes[size_t(node.collective)]));
    add("comm_size", Int64, node.size.value);
    if (!node.group.empty())
      add("pg_name", String, 0, node.group);
  } else if (node.kind != Node::Marker) {
    add("comm_size", Int64, node.size.value);
    add("comm_src", Int32, double(node.kind == Node::Send ? rank : node.peer));
    add("comm_dst", Int32, double(node.kind == Node::Send ? node.peer : rank));
    add("comm_tag", Int32, double(node.tag));
  }
  putMessage(os, message);
}

std::vector<OutputFile> writeWorkload(const Workload &workload,
                                      StringRef prefix) {
  std::vector<OutputFile> files;
  for (const auto &[rank, trace] : llvm::enumerate(workload.ranks)) {
    files.push_back({(prefix + "." + llvm::Twine(rank) + ".et").str()});
    llvm::raw_string_ostream os(files.back().contents);
    Message metadata;
    metadata.AddLengthDelimited(Version, "0.0.4");
    addAttribute(metadata, MetadataAttribute, "rank_count", Int64,
                 double(workload.ranks.size()));
    addAttribute(metadata, MetadataAttribute, "node_count", Int64,
                 double(trace.nodes.size()));
    putMessage(os, metadata);
    // What rounding takes from one node goes to the next.
    double owed = 0;
    for (const Node &node : trace.nodes) {
      const double micros =
          std::max(0.0, std::round(node.duration.value / micro + owed));
      owed += node.duration.value / micro - micros;
      putNode(os, node, int64_t(rank), uint64_t(micros));
    }
  }
  llvm::json::Object groups;
  for (const auto &[name, members] : workload.groups)
    groups[name] = members;
  files.push_back({(prefix + ".groups.json").str()});
  llvm::raw_string_ostream(files.back().contents)
      << llvm::json::Value(std::move(groups)) << "\n";
  return files;
}

} // namespace perf::chakra
