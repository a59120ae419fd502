#include "cost-models/cpu/Profile.h"

#include "cost-models/ProfileText.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::cpu {

static constexpr StringRef typeNames[] = {"float", "int8"};

ArrayRef<CatalogEntry> shippedProfiles() {
  static const CatalogEntry entries[] = {
#include "cost-models/CpuProfiles.inc"
  };
  return entries;
}

const Fit *Profile::fitFor(const Machine &machine) const {
  const auto found =
      llvm::find_if(fits, [&](const Fit &fit) { return fit.isFor(machine); });
  return found == fits.end() ? nullptr : &*found;
}

/// How much `fit` counts for `machine`, where the prior counts 1.
static double kinship(const Fit &fit, const Machine &machine) {
  if ((fit.cluster == ClusterKind::Gpu) != (machine.kind == ClusterKind::Gpu))
    return 0;
  return !fit.core.empty() && fit.core == machine.cluster().core ? 8 : 1;
}

Runtime Profile::runtimeFor(const Machine &machine) const {
  Runtime runtime = stated;
  // Shaders are tuned less than a CPU's kernels, and a driver starts them.
  if (machine.kind == ClusterKind::Gpu) {
    runtime.computeEfficiency /= 2;
    runtime.dispatchUs *= 10;
  }
  const Fit *own = fitFor(machine);
  for (const ConstantInfo &info : fittedInfos) {
    const std::string key = info.key.str();
    double sum = std::log(runtime.*info.member);
    double weights = 1;
    for (const Fit &fit : fits)
      if (fit.values.contains(key)) {
        sum += kinship(fit, machine) * std::log(fit.values.at(key));
        weights += kinship(fit, machine);
      }
    runtime.*info.member =
        own && own->values.contains(key)
            ? own->values.at(key)
            : std::clamp(std::exp(sum / weights), info.least, info.most);
  }
  return runtime;
}

std::string Profile::origin(const Machine &machine) const {
  std::string what = "The profile '" + name + "'";
  if (!software.empty() || !date.empty())
    what += " (" + software + (software.empty() || date.empty() ? "" : "; ") +
            date + ")";
  const std::string where =
      machine.cpu.name +
      std::array{"", "'s little cores", "'s GPU"}[unsigned(machine.kind)];
  if (const Fit *own = fitFor(machine))
    return llvm::formatv("{0} was fitted on {1} run{2} of {3}.", what,
                         own->rows, own->rows == 1 ? "" : "s", where);
  const auto kin = llvm::count_if(
      fits, [&](const Fit &fit) { return kinship(fit, machine) > 0; });
  return what + " has no runs of " + where + ", whose constants are " +
         (kin == 0 ? "its priors."
                   : "a mean of its priors and " + std::to_string(kin) +
                         (kin == 1 ? " fit." : " fits."));
}

static Error readSpan(const YamlNode &map, StringRef key,
                      std::array<double, 2> &span) {
  Expected<const YamlNode &> node = map.require(key, "'measured'");
  if (!node)
    return node.takeError();
  if (node->kind != YamlNode::List || node->children.size() != 2)
    return node->mismatch("the least and the most, as in [1, 4],");
  if (Error error = node->children[0].asNumber(1e-6, 1e15).moveInto(span[0]))
    return error;
  return node->children[1].asNumber(span[0], 1e15).moveInto(span[1]);
}

static Error readExtent(const YamlNode &map, Extent &extent) {
  if (Error error = map.checkKeys(
          {"spread", "threads", "ms", "float", "int8", "shares"}, "'measured'"))
    return error;
  if (Error error = readSpan(map, "threads", extent.threads))
    return error;
  if (Error error = readSpan(map, "ms", extent.milliseconds))
    return error;
  std::vector<ConstantInfo> kinds;
  for (const StringRef name : kindNames)
    kinds.push_back({nullptr, name, 0, 1});
  std::map<std::string, double> shares;
  if (Error error = readConstants(map, "shares", kinds, shares))
    return error;
  for (const auto [name, share] : llvm::zip_equal(kindNames, extent.shares))
    share = shares[name.str()];
  return readAll(map, typeNames[0], extent.floats, typeNames[1],
                 extent.integers);
}

static Expected<Fit> readFit(const YamlNode &entry) {
  Fit fit;
  if (Error error = entry.checkKeys(
          {"device", "cores", "core", "rows", "constants", "measured"},
          "a fit"))
    return error;
  if (Error error = entry.require("device", "a fit").takeError())
    return error;
  if (Error error = readAll(entry, "device", fit.device, "core", fit.core,
                            "rows", fit.rows))
    return error;
  if (Error error = readChoice(entry, "cores", clusterNames, fit.cluster))
    return error;
  if (Error error = readConstants(entry, "constants", fittedInfos, fit.values))
    return error;
  const YamlNode *measured = entry.find("measured");
  if (!measured)
    return fit;
  if (Error error = readExtent(*measured, fit.measured))
    return error;
  if (const YamlNode *spread = measured->find("spread"))
    if (Error error = spread->asNumber(0, 10).moveInto(fit.spread))
      return error;
  return fit;
}

static Expected<Profile> readProfile(Expected<YamlNode> root, StringRef name) {
  if (!root)
    return root.takeError();
  if (root->find("tf32") || root->find("devices"))
    return root->error("this is a GPU's profile, but a CPU's is needed; make "
                       "one with 'perf-validate edge --calibrate'");
  if (Error error = checkProfile(
          *root,
          {"format", "name", "description", "software", "date", "command",
           "half_precision", "winograd", "fuses_adds", "constants", "fits"},
          "a CPU's profile", profileFormat))
    return error;
  Profile profile{name.str()};
  Runtime &stated = profile.stated;
  if (Error error = readAll(*root, "name", profile.name, "description",
                            profile.description, "software", profile.software,
                            "date", profile.date, "command", profile.command,
                            "half_precision", stated.halfPrecision, "winograd",
                            stated.winograd, "fuses_adds", stated.fusesAdds))
    return error;
  if (Error error = readMembers(*root, constantInfos, stated))
    return error;

  ArrayRef<YamlNode> entries;
  if (const YamlNode *fits = root->find("fits")) {
    if (Error error = fits->asList().moveInto(entries))
      return error;
    if (Error error = checkCount(*fits))
      return error;
  }
  for (const YamlNode &entry : entries) {
    Expected<Fit> fit = readFit(entry);
    if (!fit)
      return fit.takeError();
    if (llvm::any_of(profile.fits, [&](const Fit &other) {
          return other.device == fit->device && other.cluster == fit->cluster;
        }))
      return entry.error("these cores of '" + fit->device +
                         "' have a fit above; keep one of the two");
    profile.fits.push_back(std::move(*fit));
  }
  return profile;
}

Expected<Profile> parseProfile(StringRef text, StringRef name) {
  return readProfile(parseYaml(text, name), name);
}

Expected<Profile> loadProfile(StringRef nameOrFile) {
  if (llvm::sys::fs::is_regular_file(nameOrFile))
    return readProfile(readYamlFile(nameOrFile), nameOrFile);
  std::vector<StringRef> names;
  for (const CatalogEntry &entry : shippedProfiles()) {
    if (sameKey(entry.name, nameOrFile.empty() ? defaultProfile : nameOrFile))
      return parseProfile(entry.text, entry.name);
    names.push_back(entry.name);
  }
  return makeError({"--profile"},
                   "no profile for CPUs, and no file, is named '" + nameOrFile +
                       "'; " + suggest(nameOrFile, names));
}

static std::string entryText(StringRef key, double value) {
  return llvm::formatv("{0}: {1}", key, llvm::format("%.3g", value));
}

static void writeFit(const Fit &fit, llvm::raw_ostream &os) {
  os << "  - device: " << quotedText(fit.device)
     << "\n    cores: " << clusterNames[unsigned(fit.cluster)]
     << "\n    core: " << quotedText(fit.core) << "\n    rows: " << fit.rows
     << "\n    constants:" << (fit.values.empty() ? " {}\n" : "\n");
  for (const auto &[key, value] : fit.values)
    os << "      " << entryText(key, value) << "\n";
  const Extent &extent = fit.measured;
  std::vector<std::string> shares;
  for (const auto [name, share] : llvm::zip_equal(kindNames, extent.shares))
    if (share > 0)
      shares.push_back(entryText(name, std::ceil(share * 100 - 1e-9) / 100));
  os << "    measured:\n      " << entryText("spread", fit.spread)
     << llvm::format("\n      threads: [%g, %g]\n      ms: [%.4g, %.4g]\n",
                     extent.threads[0], extent.threads[1],
                     extent.milliseconds[0], extent.milliseconds[1])
     << llvm::formatv("      float: {0}\n      int8: {1}\n", extent.floats,
                      extent.integers)
     << "      shares: {" << llvm::join(shares, ", ") << "}\n";
}

std::string writeProfile(const Profile &profile) {
  const Runtime &stated = profile.stated;
  std::string text = llvm::formatv(
      "format: {0}\nname: {1}\ndescription: {2}\nsoftware: {3}\ndate: {4}\n"
      "command: {5}\nhalf_precision: {6}\nwinograd: {7}\nfuses_adds: {8}\n",
      profileFormat, quotedText(profile.name), quotedText(profile.description),
      quotedText(profile.software), quotedText(profile.date),
      quotedText(profile.command), stated.halfPrecision, stated.winograd,
      stated.fusesAdds);
  llvm::raw_string_ostream os(text);
  os << "constants:\n";
  for (const ConstantInfo &info : constantInfos)
    os << "  " << entryText(info.key, stated.*info.member) << "\n";
  os << (profile.fits.empty() ? "" : "fits:\n");
  for (const Fit &fit : profile.fits)
    writeFit(fit, os);
  return text;
}

} // namespace perf::cpu
