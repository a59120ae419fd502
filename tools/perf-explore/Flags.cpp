#include "tools/perf-explore/Flags.h"

#include "tools/common/Checks.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::explore {

Expected<Form> formFor(StringRef path) {
  const std::string extension = llvm::sys::path::extension(path).lower();
  if (extension == ".json")
    return renderJson;
  if (extension == ".csv")
    return renderCsv;
  if (extension == ".html" || extension == ".htm")
    return renderHtml;
  return makeError({path.str()},
                   "a report's name must end in .json, .csv or .html");
}

Error checkFlags(const Flags &flags) {
  if (flags.output.getNumOccurrences() > 0 && flags.point.empty())
    return makeError({"-o"}, "writes the design that --point names; for a "
                             "report, give --report=" +
                                 flags.output);
  if (!flags.point.empty() && (!flags.reports.empty() || flags.worker))
    return makeError({"--point"}, "searches nothing, so it makes no report; "
                                  "run it on its own, with -o FILE");
  for (const std::string &path : flags.reports) {
    if (Error error = formFor(path).takeError())
      return error;
    if (Error error = checkFolder(path))
      return error;
    if (path == flags.store || llvm::sys::fs::equivalent(path, flags.store))
      return makeError({path}, "the report would overwrite the store");
  }
  if (llvm::sys::fs::equivalent(flags.output, flags.store))
    return makeError({flags.output}, "the design would overwrite the store");
  return Error::success();
}

/// If `assignment` is to a key of `vary`, leaves that key its one value.
static Expected<bool> pin(YamlNode &root, StringRef assignment) {
  const auto [key, text] = assignment.split('=');
  YamlNode *vary = root.find("vary");
  YamlNode *values = vary ? vary->find(key.trim()) : nullptr;
  if (!values)
    return false;
  Expected<YamlNode> value = parseYaml(text, "--set " + assignment.str());
  if (!value)
    return value.takeError();
  values->kind = YamlNode::List;
  values->children = {std::move(*value)};
  return true;
}

Expected<Sweep> loadSweep(const Flags &flags) {
  if (!llvm::sys::fs::exists(flags.sweep))
    return makeError({flags.sweep},
                     "there is no such file; a sweep is a YAML file, which "
                     "names its 'arch' and 'workloads', or its 'scenario'");
  Expected<YamlNode> root = readYamlFile(flags.sweep);
  if (!root)
    return root.takeError();
  for (const Flags::Text *flag :
       {&flags.search, &flags.seed, &flags.evaluations})
    if (flag->getNumOccurrences() > 0 && root->kind == YamlNode::Map) {
      YamlNode value{YamlNode::Scalar, {"--" + flag->ArgStr.str()}, *flag};
      value.keyLoc = value.loc;
      root->set(flag->ArgStr, std::move(value));
    }
  std::vector<std::string> overrides;
  for (const std::string &assignment : flags.overrides) {
    Expected<bool> pinned = pin(*root, assignment);
    if (!pinned)
      return pinned.takeError();
    if (!*pinned)
      overrides.push_back(assignment);
  }
  Expected<Sweep> sweep = readSweep(*root, flags.sweep);
  if (sweep)
    llvm::append_range(sweep->settings.overrides, overrides);
  return sweep;
}

Error refuseOthersFlags(llvm::ArrayRef<char *> arguments) {
  for (const StringRef argument : arguments) {
    const StringRef flag = argument.split('=').first;
    if (llvm::is_contained({"--arch", "--scenario", "--objective", "--mapspace",
                            "--dataflow", "--fusion", "--profile", "--dim",
                            "--precision", "--phase", "--density"},
                           flag))
      return makeError({flag.str()}, "this is perf-opt's flag; give '" +
                                         flag.drop_front(2) +
                                         "' in the sweep's file");
    if (flag == "--bottlenecks")
      return makeError({flag.str()},
                       "this is perf-opt's flag; --report=FILE.html shows the "
                       "bottlenecks of the best designs");
  }
  return Error::success();
}

} // namespace perf::explore
