#include "cost-models/tile/Profile.h"

#include "cost-models/ProfileText.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/VersionTuple.h"

#include <cmath>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::tile {

llvm::ArrayRef<CatalogEntry> shippedProfiles() {
  static const CatalogEntry entries[] = {
#include "cost-models/Profiles.inc"
  };
  return entries;
}

static Error readField(const YamlNode &map, StringRef key, FusionKind &value) {
  return readChoice(map, key, fusionKindNames, value);
}

static Error readField(const YamlNode &map, StringRef key,
                       Residuals &residuals) {
  const YamlNode *kinds = map.find(key);
  if (!kinds)
    return Error::success();
  if (Error error = kinds->checkKeys(kernelKinds, "a device's errors"))
    return error;
  for (const auto [kind, residual] : llvm::zip_equal(kernelKinds, residuals)) {
    const YamlNode *node = kinds->find(kind);
    if (!node)
      continue;
    if (Error error = node->checkKeys({"spread", "bits", "least_s", "most_s"},
                                      "the errors of a kind of kernel"))
      return error;
    residual.emplace();
    if (Error error = readAll(*node, "spread", residual->spread, "bits",
                              residual->bits, "least_s", residual->least.value,
                              "most_s", residual->most.value))
      return error;
  }
  return Error::success();
}

static Error readField(const YamlNode &map, StringRef key,
                       RunResidual &residual) {
  const YamlNode *node = map.find(key);
  if (!node)
    return Error::success();
  if (Error error =
          node->checkKeys({"rows", "scale", "on"}, "the errors of whole runs"))
    return error;
  return readAll(*node, "rows", residual.rows, "scale", residual.scale, "on",
                 residual.devices);
}

static Error readDevices(const YamlNode &devices, Profile &profile) {
  Expected<llvm::ArrayRef<YamlNode>> entries = devices.asMap();
  if (!entries)
    return entries.takeError();
  if (Error error = checkCount(devices))
    return error;
  for (const YamlNode &entry : *entries) {
    Fit &fit = profile.devices.emplace_back(Fit{entry.key});
    if (Error error =
            entry.checkKeys({"family", "year", "rows", "constants", "errors"},
                            "a profile's device"))
      return error;
    if (Error error = readAll(entry, "family", fit.family, "year", fit.year,
                              "rows", fit.rows, "errors", fit.residuals))
      return error;
    fit.family = StringRef(fit.family).lower();
    if (Error error =
            readConstants(entry, "constants", constantInfos, fit.values))
      return error;
  }
  return Error::success();
}

static Expected<Profile> readProfile(Expected<YamlNode> root, StringRef name) {
  if (!root)
    return root.takeError();
  if (Error error =
          checkProfile(*root,
                       {"format", "name", "description", "software", "date",
                        "command", "tf32", "quantises_inputs", "shared_heads",
                        "fusion", "replay", "includes_dispatch", "constants",
                        "latency_errors", "energy_errors", "devices"},
                       "a profile", profileFormat))
    return error;

  Profile profile{name.str()};
  if (Error error = readAll(
          *root, "name", profile.name, "description", profile.description,
          "software", profile.software, "date", profile.date, "command",
          profile.command, "tf32", profile.stated.tf32, "quantises_inputs",
          profile.stated.quantisesInputs, "shared_heads",
          profile.stated.sharedHeads, "fusion", profile.stated.fusion, "replay",
          profile.stated.replay, "includes_dispatch",
          profile.stated.includesDispatch, "latency_errors", profile.latency,
          "energy_errors", profile.energy))
    return error;
  if (Error error = readMembers(*root, constantInfos, profile.stated))
    return error;
  if (const YamlNode *devices = root->find("devices"))
    if (Error error = readDevices(*devices, profile))
      return error;
  return profile;
}

/// Splits "vllm-0.24.0" into the engine and a number that orders its versions.
/// With no version, it is the latest.
static std::pair<std::string, double> engineOf(StringRef name) {
  const auto [engine, version] = name.rsplit('-');
  const bool numbered = !version.empty() && llvm::isDigit(version.front());
  std::string family = (numbered ? engine : name).lower();
  if (family == "tensorrt-llm")
    family = "trtllm";
  else if (family == "pytorch")
    family = "eager";
  llvm::VersionTuple parts;
  if (!numbered || parts.tryParse(version.take_while(
                       [](char c) { return llvm::isDigit(c) || c == '.'; })))
    return {family, 1e12};
  return {family, parts.getMajor() * 1e6 + parts.getMinor().value_or(0) * 1e3 +
                      parts.getSubminor().value_or(0)};
}

Expected<Profile> loadProfile(StringRef nameOrFile) {
  const auto [engine, version] = engineOf(nameOrFile);
  std::vector<CatalogEntry> versions;
  std::vector<StringRef> names = {"tensorrt-llm", "vllm"};
  for (const CatalogEntry &entry : shippedProfiles()) {
    names.push_back(entry.name);
    if (engineOf(entry.name).first == engine)
      versions.push_back(entry);
  }
  if (llvm::sys::fs::is_regular_file(nameOrFile))
    return readProfile(readYamlFile(nameOrFile), nameOrFile);
  if (versions.empty())
    return makeError({"--profile"}, "no profile or file is named '" +
                                        nameOrFile + "'; " +
                                        suggest(nameOrFile, names));
  llvm::sort(versions, [&](const CatalogEntry &a, const CatalogEntry &b) {
    return std::abs(engineOf(a.name).second - version) <
           std::abs(engineOf(b.name).second - version);
  });

  // Another version stands in for the devices that the nearest lacks.
  std::optional<Profile> profile;
  for (const CatalogEntry &entry : versions) {
    Profile each = llvm::cantFail(
        readProfile(parseYaml(entry.text, entry.name), entry.name));
    if (!profile)
      profile = each;
    for (Fit &fit : each.devices)
      if (llvm::none_of(profile->devices, [&](const Fit &known) {
            return known.device == fit.device;
          })) {
        fit.borrowedFrom = each.name;
        profile->devices.push_back(std::move(fit));
      }
  }
  if (version < 1e12 && !nameOrFile.equals_insensitive(profile->name))
    profile->inheritance = "No profile is for " + nameOrFile.str() + "; " +
                           profile->name + " is the nearest.";
  return std::move(*profile);
}

std::string writeProfile(const Profile &profile) {
  const Constants &stated = profile.stated;
  std::string text = llvm::formatv(
      "format: {0}\nname: {1}\ndescription: {2}\nsoftware: {3}\ndate: {4}\n"
      "command: {5}\ntf32: {6}\nquantises_inputs: {7}\nshared_heads: {8}\n",
      profileFormat, quotedText(profile.name), quotedText(profile.description),
      quotedText(profile.software), quotedText(profile.date),
      quotedText(profile.command), stated.tf32, stated.quantisesInputs,
      stated.sharedHeads);
  llvm::raw_string_ostream os(text);
  os << llvm::formatv("fusion: {0}\nreplay: {1}\nincludes_dispatch: {2}\n",
                      fusionKindNames[unsigned(stated.fusion)], stated.replay,
                      stated.includesDispatch);
  for (const auto &[key, residual] : {std::pair("latency", &profile.latency),
                                      std::pair("energy", &profile.energy)}) {
    if (residual->rows == 0)
      continue;
    os << key << "_errors: {rows: " << residual->rows
       << llvm::format(", scale: %.3g, on: [", residual->scale);
    llvm::interleaveComma(residual->devices, os, [&](const std::string &name) {
      os << quotedText(name);
    });
    os << "]}\n";
  }
  const char *heading = "constants:\n";
  for (const ConstantInfo &info : constantInfos)
    if (stated.*info.member != Constants().*info.member)
      os << std::exchange(heading, "") << "  " << info.key
         << llvm::format(": %.6g\n", stated.*info.member);
  heading = "devices:\n";
  for (const Fit &fit : profile.devices) {
    os << std::exchange(heading, "")
       << llvm::formatv(
              "  {0}:\n    family: {1}\n    year: {2}\n    rows: {3}\n"
              "    constants:{4}\n",
              quotedText(fit.device), quotedText(fit.family), fit.year,
              fit.rows, fit.values.empty() ? " {}" : "");
    for (const auto &[key, value] : fit.values)
      os << "      " << key << llvm::format(": %.3g\n", value);
    const char *errors = "    errors:\n";
    for (const auto [kind, residual] :
         llvm::zip_equal(kernelKinds, fit.residuals)) {
      if (!residual)
        continue;
      os << std::exchange(errors, "") << "      " << kind
         << llvm::format(": {spread: %.3g, bits: [", residual->spread);
      llvm::interleaveComma(residual->bits, os);
      os << llvm::format("], least_s: %.3g, most_s: %.3g}\n",
                         residual->least.value, residual->most.value);
    }
  }
  return text;
}

static bool isAmd(StringRef family) { return family.starts_with("cdna"); }

StringRef defaultProfile(const Gpu &gpu) {
  return isAmd(gpu.family) ? "eager-rocm" : "eager";
}

/// A device of the same family counts most, and then one of a near date.
static double kinship(const Fit &fit, const Gpu &gpu) {
  return fit.family == gpu.family
             ? 8
             : 2 / (2 + std::abs(double(fit.year - gpu.year)));
}

static Evidence evidenceFor(const Profile &profile, const Gpu &gpu) {
  Evidence evidence{.latency = profile.latency, .energy = profile.energy};
  for (const auto [kind, residual] : llvm::enumerate(evidence.kernels)) {
    double nearest = 0;
    for (const Fit &fit : profile.devices) {
      const bool isOwn = sameKey(fit.device, gpu.name);
      const double near = isOwn ? INFINITY : kinship(fit, gpu);
      if (!fit.residuals[kind] || near <= nearest)
        continue;
      nearest = near;
      residual = fit.residuals[kind];
      evidence.nearness[kind] = isOwn ? Evidence::SameDevice
                                : fit.family == gpu.family
                                    ? Evidence::SameFamily
                                    : Evidence::OtherFamily;
    }
  }
  return evidence;
}

Stack stackFor(const Profile &profile, const Gpu &gpu) {
  const auto own = llvm::find_if(profile.devices, [&](const Fit &fit) {
    return sameKey(fit.device, gpu.name);
  });
  const bool listed = own != profile.devices.end();
  const bool measured = listed && own->rows > 0;
  Stack stack{
      profile.stated, measured ? own->rows : 0, {}, evidenceFor(profile, gpu)};
  // Another maker's devices have other libraries, and are the last resort.
  const auto sharesMaker = [&](const Fit &fit) {
    return isAmd(fit.family) == isAmd(gpu.family);
  };
  const bool hasKin = llvm::any_of(profile.devices, sharesMaker);
  unsigned unfitted = 0;
  for (const ConstantInfo &info : constantInfos) {
    double sum = 0;
    double weights = 0;
    const bool isOwn = listed && own->values.contains(info.key.str());
    for (const Fit &fit : profile.devices)
      if (const auto found = fit.values.find(info.key.str());
          found != fit.values.end() && (sharesMaker(fit) || !hasKin)) {
        sum += kinship(fit, gpu) * std::log(found->second);
        weights += kinship(fit, gpu);
      }
    // The prior counts as one more device, of another family.
    constexpr double prior = 0.7;
    if (isOwn)
      stack.constants.*info.member = own->values.at(info.key.str());
    else if (weights > 0)
      stack.constants.*info.member =
          std::exp((sum + prior * std::log(profile.stated.*info.member)) /
                   (weights + prior));
    else if (info.scope != RunScope)
      ++unfitted;
  }

  std::vector<std::string> &notes = stack.assumptions;
  if (!profile.inheritance.empty())
    notes.push_back(profile.inheritance);
  const std::string what =
      llvm::formatv("The profile '{0}' ({1}; {2})", profile.name,
                    profile.software, profile.date);
  if (measured)
    notes.push_back(llvm::formatv(
        "{0} was fitted on {1} rows of {2}{3}.", what, own->rows, gpu.name,
        own->borrowedFrom.empty() ? "" : ", under " + own->borrowedFrom));
  else if (profile.devices.empty())
    notes.push_back(what + " was fitted on no rows.");
  else if (own != profile.devices.end())
    notes.push_back(what + " was fitted on whole runs of " + gpu.name +
                    ", whose kernels inherit their constants.");
  else
    notes.push_back(llvm::formatv(
        "{0} has no rows of {1}, which inherits the constants of its {2} "
        "devices, and most from {3}.",
        what, gpu.name, profile.devices.size(),
        llvm::max_element(profile.devices, [&](const Fit &a, const Fit &b) {
          return kinship(a, gpu) < kinship(b, gpu);
        })->device));
  if (unfitted > 0 && !profile.devices.empty())
    notes.push_back(llvm::formatv(
        "{0} constants, for kernels and types that the profile has no rows of, "
        "keep their priors.",
        unfitted));
  return stack;
}

} // namespace perf::tile
