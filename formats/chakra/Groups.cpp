#include "formats/chakra/Groups.h"

#include "formats/Json.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::chakra {

static Error addGroup(Workload &workload, StringRef name,
                      const llvm::json::Array *ranks, StringRef file) {
  const auto bad = [&] {
    return makeError({file.str()}, "expected a list of different ranks for "
                                   "the group '" +
                                       name + "', such as [0, 1]");
  };
  if (!ranks)
    return bad();
  std::vector<int64_t> members;
  for (const llvm::json::Value &rank : *ranks)
    members.push_back(rank.getAsInteger().value_or(-1));
  llvm::sort(members);
  if (!members.empty() &&
      (members[0] < 0 || members.back() >= mostRanks ||
       std::ranges::adjacent_find(members) != members.end()))
    return bad();
  workload.groups[name.str()] = std::move(members);
  return Error::success();
}

Error readRecordedGroups(StringRef values, StringRef file, Workload &workload) {
  if (!values.contains("pg_name"))
    return Error::success();
  // They are JSON, inside the text of a Python list.
  Expected<llvm::json::Value> json =
      parseJson(values.slice(2, values.size() - 2), file, 1,
                "its process groups are damaged, so record the trace again");
  if (!json)
    return json.takeError();
  if (const llvm::json::Array *groups = json->getAsArray())
    for (const llvm::json::Value &each : *groups)
      if (const llvm::json::Object *group = each.getAsObject())
        if (Error error =
                addGroup(workload, group->getString("pg_name").value_or(""),
                         group->getArray("ranks"), file))
          return error;
  return Error::success();
}

Error readGroupsFile(StringRef file, Workload &workload) {
  Expected<std::string> text = readTextFile(file, maxJsonBytes);
  if (!text)
    return text.takeError();
  constexpr StringRef fix = R"(write groups as in {"1": [0, 1], "2": [2, 3]})";
  Expected<llvm::json::Value> json = parseJson(*text, file, 1, fix);
  if (!json)
    return json.takeError();
  if (!json->getAsObject())
    return makeError({file.str(), 1, 1}, "expected '{'; " + fix);
  for (const auto *group : llvm::json::sortedElements(*json->getAsObject()))
    if (Error error =
            addGroup(workload, group->first, group->second.getAsArray(), file))
      return error;
  workload.files.push_back(file.str());
  return Error::success();
}

} // namespace perf::chakra
