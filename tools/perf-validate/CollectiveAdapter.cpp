#include "arch-specs/ClusterProfile.h"
#include "cost-models/network/Calibrate.h"
#include "cost-models/network/Fabric.h"
#include "tools/perf-validate/Names.h"
#include "tools/perf-validate/Validate.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

static constexpr StringRef required[] = {"system", "collective", "ranks",
                                         "bytes"};
static constexpr StringRef optional[] = {"ranks_per_node", "library"};
/// A fit alone sees the tier, and gives noisy rows less weight.
static constexpr StringRef optionalInFit[] = {"ranks_per_node", "library",
                                              "tier"};
static constexpr double noisyWeight = 0.02;
static constexpr StringRef measured = "time_us";
static constexpr double microsecond = 1e-6;
static constexpr int64_t maxRanks = 1 << 20;

namespace {
struct Run {
  /// Set up for this row.
  Cluster *cluster = nullptr;
  Collective collective;
};

/// Reads the rows of one table.
struct Runs {
  StringRef table;
  std::map<std::string, Cluster> specs;
  Cluster current;

  Expected<const Cluster &> specOf(const CsvInputs &row);
  Expected<Run> read(const CsvInputs &row);
};
} // namespace

Expected<const Cluster &> Runs::specOf(const CsvInputs &row) {
  const std::string system = row.text("system").str();
  if (const auto known = specs.find(system); known != specs.end())
    return known->second;
  Expected<Cluster> cluster = loadSystem(row);
  if (!cluster)
    return cluster.takeError();
  return specs[system] = std::move(*cluster);
}

/// The first `ranks_per_node` devices of each node, until there are enough.
static Expected<RankGroup> readGroup(const CsvInputs &row,
                                     const Cluster &cluster) {
  RankGroup group;
  if (Error error = row.integer("ranks", 2, maxRanks).moveInto(group.size))
    return error;
  int64_t node = cluster.devicesPerNode;
  if (node == 0 && !cluster.levels.empty())
    node = cluster.levels.front().size;
  if (node == 0 || !row.has("ranks_per_node"))
    return group;
  Expected<int64_t> used = row.integer("ranks_per_node", 1, node);
  if (!used)
    return used.takeError();
  if (*used < std::min(node, group.size))
    for (int64_t rank = 0; rank < group.size; ++rank)
      group.members.push_back(rank / *used * node + rank % *used);
  return group;
}

Expected<Run> Runs::read(const CsvInputs &row) {
  Expected<const Cluster &> spec = specOf(row);
  if (!spec)
    return spec.takeError();
  current = *spec;
  Run run{&current};
  Expected<unsigned> kind = row.choice("collective", collectiveNames);
  if (!kind)
    return kind.takeError();
  run.collective.kind = CollectiveKind(*kind);
  if (Error error =
          row.number("bytes", 1, 1e18).moveInto(run.collective.size.value))
    return error;
  RankGroup &group = run.collective.group;
  if (Error error = readGroup(row, current).moveInto(group))
    return error;
  if (!current.levels.empty() && current.levels.back().size == 0)
    current.devices =
        std::max(current.devices,
                 group.members.empty() ? group.size : group.members.back() + 1);
  if (row.text("library").starts_with_insensitive("vllm"))
    current.library = CollectiveLibrary::Vllm;
  else if (row.text("library").starts_with_insensitive("nccl"))
    current.library = CollectiveLibrary::Nccl;
  else if (const StringRef own = libraryNames[unsigned(current.library)];
           !row.is("library", own))
    row.guess("library", own);
  return run;
}

static NetworkConstants constantsOf(const Cluster &cluster,
                                    const NetworkProfile &profile) {
  const auto *fit = profile.nearest(cluster);
  return fit ? fit->second.constants : typicalNetworkConstants();
}

namespace {
/// The measured rows of one cluster.
struct Measured {
  Cluster cluster;
  SourceLoc loc;
  std::vector<network::Sample> samples;
};
} // namespace

/// A cluster comes after those that it extends.
static Expected<std::vector<Measured>> readSamples(Runs &runs) {
  std::map<std::string, Measured> clusters;
  std::vector<std::pair<Measured *, network::Sample>> rows;
  const auto collect = [&](const CsvInputs &row) -> Error {
    Expected<Run> run = runs.read(row);
    if (!run)
      return run.takeError();
    const Cluster &cluster = *run->cluster;
    if (Error error =
            network::priceCollective(run->collective, cluster).takeError())
      return error;
    Measured &own =
        clusters.try_emplace(cluster.lineage.front(), cluster, row.loc())
            .first->second;
    if (own.cluster.loc.file != cluster.loc.file)
      return makeError(row.loc(), "two clusters are named '" +
                                      cluster.lineage.front() +
                                      "'; rename a file");
    own.cluster.devices = std::max(own.cluster.devices, cluster.devices);
    const bool noisy = row.text("tier").equals_insensitive("B");
    rows.push_back(
        {&own,
         {run->collective, cluster.library, {}, noisy ? noisyWeight : 1}});
    return Error::success();
  };
  Expected<std::vector<Measurement>> read =
      readMeasurements(runs.table, required, optionalInFit, measured, collect);
  if (!read)
    return read.takeError();
  for (const Measurement &measurement : *read) {
    auto &[own, sample] = rows[measurement.row];
    sample.time = Seconds(measurement.value * microsecond);
    own->samples.push_back(std::move(sample));
  }
  std::vector<Measured> all;
  for (auto &[name, own] : clusters)
    if (!own.samples.empty())
      all.push_back(std::move(own));
  llvm::stable_sort(all, [](const Measured &a, const Measured &b) {
    return a.cluster.lineage.size() < b.cluster.lineage.size();
  });
  return all;
}

static Error refit(NetworkProfile &profile, Runs &runs) {
  Expected<std::vector<Measured>> all = readSamples(runs);
  if (!all)
    return all.takeError();
  for (auto &[cluster, loc, samples] : *all) {
    cluster.constants = constantsOf(cluster, profile);
    cluster.constants = network::calibrate(samples, cluster);
    double misses = 0;
    for (const network::Sample &sample : samples) {
      cluster.library = sample.library;
      const double ratio =
          llvm::cantFail(network::priceCollective(sample.collective, cluster))
              .time /
          sample.time;
      misses +=
          (std::max(ratio, 1 / ratio) > worstFactor ? 1 : -1) * sample.weight;
    }
    if (misses > 0)
      return makeError(loc, "no constants that " + cluster.name +
                                " could have give these times; check its "
                                "links, and that times are in microseconds");
    profile.fits[cluster.lineage.front()] = {std::ssize(samples),
                                             cluster.constants};
  }
  return Error::success();
}

/// Refits `profile`, and gives its text.
static Expected<std::string> calibrate(NetworkProfile &profile, Runs &runs,
                                       const Request &request) {
  using llvm::sys::path::filename;
  if (Error error = refit(profile, runs))
    return error;
  profile.data = filename(request.table);
  profile.command =
      llvm::formatv("perf-validate collectives {0} --calibrate={1}",
                    profile.data, filename(request.calibrate));
  if (!request.profile.empty())
    profile.command += " --profile=" + filename(request.profile).str();
  // What is predicted here is what the file will predict.
  std::string text = writeNetworkProfile(profile);
  Expected<YamlNode> root = parseYaml(text, request.calibrate);
  if (!root)
    return root.takeError();
  if (Error error = readNetworkProfile(*root).moveInto(profile))
    return error;
  return text;
}

Expected<Outcome> validateCollectives(const Request &request) {
  Runs runs{request.table};
  const bool replaced = !request.profile.empty() || !request.calibrate.empty();
  const bool none = sameKey(request.profile, "none");
  NetworkProfile profile;
  const std::string name = request.profile.empty() ? "nccl" : request.profile;
  if (!none)
    if (Error error =
            loadNetworkProfile({YamlNode::Scalar, {}, name}).moveInto(profile))
      return error;
  std::string written;
  if (!request.calibrate.empty())
    if (Error error = calibrate(profile, runs, request).moveInto(written))
      return error;

  const auto predict = [&](const CsvInputs &row) -> Expected<CsvPrediction> {
    Expected<Run> run = runs.read(row);
    if (!run)
      return run.takeError();
    Cluster &cluster = *run->cluster;
    if (replaced)
      cluster.constants = none && written.empty()
                              ? NetworkConstants()
                              : constantsOf(cluster, profile);
    Expected<network::CollectiveCost> cost =
        network::priceCollective(run->collective, cluster);
    if (!cost)
      return cost.takeError();
    return CsvPrediction{{cost->time.value / microsecond},
                         {collectiveNames[unsigned(run->collective.kind)].str(),
                          "on " + cluster.name}};
  };
  Expected<Outcome> outcome =
      runCsvTable(request.table, {required, optional, measured, predict});
  if (outcome && !written.empty()) {
    outcome->details = {"The errors below are on the rows that were fitted."};
    outcome->profile = std::move(written);
  }
  return outcome;
}

} // namespace perf::validate
