#include "tools/perf-opt/Scenario.h"

#include "passes/reports/html/Page.h"
#include "passes/system/Limits.h"
#include "tools/perf-opt/Chakra.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

using scenario::Scenario;

bool asksForScenario(const Flags &flags) {
  return flags.scenario.getNumOccurrences() > 0 || flags.capacity ||
         llvm::any_of(flags.overrides, scenario::setsBlock);
}

static Error checkFlags(const Flags &flags) {
  static constexpr StringRef read[] = {
      "scenario", "arch",        "set",      "dim",        "precision", "entry",
      "kind",     "profile",     "fusion",   "run",        "report",    "trace",
      "threads",  "emit-chakra", "capacity", "bottlenecks"};
  for (const auto &[name, option] : llvm::cl::getRegisteredOptions())
    if (option->getNumOccurrences() > 0 && !llvm::is_contained(read, name) &&
        !(option == &flags.timeLimit && flags.asksForDoubling()))
      return makeError({}, (name.size() > 1 ? "--" : "-") + name +
                               " would have no effect on a scenario");
  if (!flags.strays.empty())
    return makeError({}, "expected one workload, found '" + flags.input +
                             "' and '" + flags.strays.front() + "'");
  return Error::success();
}

/// Each flag sets the key that it stands for, and `--set` comes last.
static Error applyFlags(const Flags &flags, Scenario &scenario) {
  Error errors = Error::success();
  const auto keep = [&](Error error) {
    errors = llvm::joinErrors(std::move(errors), std::move(error));
  };
  const auto placeOf = [](const llvm::cl::Option &flag) {
    return SourceLoc{flag.ArgStr.empty() ? "" : "--" + flag.ArgStr.str()};
  };
  for (const auto &[key, flag] : {std::pair("workload.model", &flags.input),
                                  {"workload.entry", &flags.entry},
                                  {"hardware.arch", &flags.arch},
                                  {"hardware.fusion", &flags.fusion}})
    if (flag->getNumOccurrences() > 0)
      keep(scenario.set(key, {YamlNode::Scalar, placeOf(*flag), *flag}));
  for (const auto &[key, flag] :
       {std::pair("workload.precision", std::addressof(flags.precision)),
        {"workload.kind", std::addressof(flags.kinds)}}) {
    YamlNode list{YamlNode::List, placeOf(*flag)};
    for (const std::string &item : *flag)
      list.children.push_back({YamlNode::Scalar, list.loc, item});
    if (!flag->empty())
      keep(scenario.set(key, std::move(list)));
  }
  for (const std::string &dim : flags.dims)
    keep(scenario.set("workload.dim." + dim, SourceLoc{"--dim " + dim}));
  for (const std::string &run : flags.run)
    keep(scenario.set("hardware.run." + run, SourceLoc{"--run " + run}));
  for (const std::string &each : flags.overrides)
    if (!errors)
      keep(scenario.set(each, SourceLoc{"--set " + each}));
  if (errors)
    return errors;
  const scenario::Values blocks = scenario.values();
  if (flags.capacity) {
    if (!blocks.find("serve"))
      return makeError(
          {},
          "--capacity needs a scenario that serves, such as --scenario=I2.1");
    if (Error error =
            scenario.set("serve.capacity=true", placeOf(flags.capacity)))
      return error;
  }
  const StringRef otherStack =
      blocks.find("serve") ? "serve.engine" : "hardware.profile";
  if (!flags.profile.empty())
    if (Error error = scenario.set(
            blocks.find("train") ? "train.framework" : otherStack,
            {YamlNode::Scalar, placeOf(flags.profile), flags.profile}))
      return error;
  return scenario.check();
}

static std::string renderReport(const systems::Study &study,
                                const Bottlenecks &found, const Flags &flags,
                                StringRef path) {
  if (isPage(path))
    return renderPage(pageData(study, found));
  if (llvm::sys::path::extension(path).equals_insensitive(".csv"))
    return renderCsv(study);
  llvm::json::Object report = jsonReport(study);
  if (flags.bottlenecks)
    report["bottlenecks"] = bottlenecksJson(found);
  return systems::renderJson(std::move(report));
}

Error runScenario(const Flags &flags, Run &run) {
  if (Error error = checkFlags(flags))
    return error;
  if (Error error = run.startWatch())
    return error;
  const InputGuard guard;
  Expected<Scenario> scenario = Scenario::load(flags.scenario);
  if (!scenario)
    return scenario.takeError();
  if (Error error = applyFlags(flags, *scenario))
    return error;
  Expected<systems::Study> study = systems::runScenario(*scenario);
  if (!study)
    return study.takeError();

  Bottlenecks found;
  if (flags.asksForDoubling()) {
    found = findBottlenecks(*study);
    found.addDoubling(studyDoubling(*study, run.doublingWatch()));
  }
  std::vector<OutputFile> files;
  for (const std::string &path : flags.reports)
    files.push_back({path, renderReport(*study, found, flags, path)});
  if (!flags.trace.empty())
    files.push_back({flags.trace, renderTrace(*study)});
  std::string text = renderSummary(*study);
  if (flags.bottlenecks)
    text += renderBottlenecks(found);
  if (!flags.emitChakra.empty()) {
    const auto &outcome = study->runs.front().outcome;
    if (!outcome || !outcome->ranks)
      return makeError({}, "--emit-chakra needs a scenario that trains");
    if (Error error = emitChakra(outcome->ranks(), flags, files, text))
      return error;
  }
  for (const OutputFile &file : files)
    if (llvm::sys::fs::equivalent(file.path,
                                  scenario->workload().path("model")))
      return makeError({file.path}, "the output would overwrite an input");
  if (Error error = writeOutputs(files))
    return error;
  run.warnIfInterrupted();
  (flags.trace == "-" ? llvm::errs() : llvm::outs()) << text;
  return Error::success();
}

} // namespace perf
