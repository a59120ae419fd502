// The numbers of Chakra's schema, et_def.proto. A trace is a row of protobuf
// messages, each after its length: metadata, then nodes. Fields are used by
// number, so nothing is registered with protobuf.

#ifndef PERF_FORMATS_CHAKRA_SCHEMA_H
#define PERF_FORMATS_CHAKRA_SCHEMA_H

#include "cost-models/Collective.h"

#include <google/protobuf/unknown_field_set.h>

namespace perf::chakra::schema {

using Message = google::protobuf::UnknownFieldSet;
using Field = google::protobuf::UnknownField;

enum MetadataField : uint8_t { Version = 1, MetadataAttribute };
enum NodeField : uint8_t {
  Id = 1,
  Name,
  Type,
  ControlDeps,
  DataDeps,
  DurationMicros = 7,
  Inputs,
  NodeAttribute = 10
};
enum AttributeField : uint8_t {
  Key = 1,
  Double = 3,
  Float = 5,
  Int32 = 7,
  Int64 = 9,
  Uint64 = 13,
  Sint32 = 15,
  Sint64 = 17,
  Bool = 27,
  BoolList,
  String
};
inline constexpr uint64_t metadataNode = 1, computeNode = 4, sendNode = 5,
                          receiveNode = 6, collectiveNode = 7;

/// By `comm_type`. Reduce, gather, scatter and barrier take the nearest kind.
inline constexpr CollectiveKind collectiveKinds[] = {
    CollectiveKind::AllReduce,     CollectiveKind::Broadcast,
    CollectiveKind::AllGather,     CollectiveKind::AllGather,
    CollectiveKind::ReduceScatter, CollectiveKind::Broadcast,
    CollectiveKind::AllToAll,      CollectiveKind::ReduceScatter,
    CollectiveKind::ReduceScatter, CollectiveKind::AllReduce};
/// By `CollectiveKind`.
inline constexpr uint64_t commTypes[] = {0, 2, 7, 6, 5};
inline constexpr double barrier = 9;

inline constexpr double mostCount = 0x1p62, micro = 1e-6;

} // namespace perf::chakra::schema

#endif // PERF_FORMATS_CHAKRA_SCHEMA_H
