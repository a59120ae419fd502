#include "cost-models/parallel/JobChecks.h"

#include "cost-models/parallel/Stages.h"
#include "support/Divisors.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <numeric>

using llvm::Error;
using llvm::formatv;

namespace perf::parallel {

/// The most devices, and the largest degree or batch.
static constexpr int64_t maxCount = 1 << 30;

std::string findFault(const TrainingJob &job, int64_t devices) {
  const Layout &own = job.layout;
  const double product =
      double(own.dp) * double(own.tp) * double(own.pp) * double(own.cp);
  if (product != double(devices))
    return formatv("dp {0} x tp {1} x pp {2} x cp {3} is {4:f0} devices, and "
                   "the cluster has {5}",
                   own.dp, own.tp, own.pp, own.cp, product, devices);
  if (job.globalBatch % (own.dp * job.microBatch) != 0)
    return formatv("dp {0} x a micro-batch of {1} does not divide the global "
                   "batch of {2}",
                   own.dp, job.microBatch, job.globalBatch);
  if (devices / own.pp % own.ep != 0)
    return formatv("ep {0} does not divide the {1} ranks of a stage", own.ep,
                   devices / own.pp);
  return "";
}

Error checkRanges(const TrainingJob &job, int64_t devices) {
  const Layout &own = job.layout;
  const std::tuple<const char *, double, double> ranges[] = {
      {"the number of devices", devices, 1},
      {"dp", own.dp, 1},
      {"tp", own.tp, 1},
      {"pp", own.pp, 1},
      {"cp", own.cp, 1},
      {"ep", own.ep, 1},
      {"vp", own.vp, 1},
      {"the micro-batch", job.microBatch, 1},
      {"the global batch", job.globalBatch, 1},
      {"the rank of LoRA", job.loraRank, 0},
      {"the compression", job.compression, 1},
      {"the routing skew", own.routingSkew, 1},
      {"the stragglers' spread", job.stragglerSpread, 0}};
  for (const auto &[name, value, least] : ranges)
    if (std::isnan(value) || value < least || value > maxCount)
      return makeError(job.loc,
                       formatv("{0} must be from {1:f0} to 2^30", name, least));
  if (job.failures && job.failures->meanTimeBetween <= Seconds())
    return makeError(job.loc, "the mean time between failures must be above 0");
  return Error::success();
}

/// The jobs that suit `devices` and the batch, nearest to `job` first.
static std::vector<TrainingJob> neighboursOf(const TrainingJob &job,
                                             int64_t devices) {
  constexpr size_t mostTried = 200;
  const Layout &own = job.layout;
  const auto apart = [](int64_t a, int64_t b) {
    return std::abs(std::log(double(a) / double(b)));
  };
  std::vector<std::tuple<double, int64_t, int64_t, int64_t>> found;
  const std::vector<int64_t> divisors = divisorsOf(devices);
  for (const int64_t cp : {own.cp, int64_t(1)}) {
    for (const int64_t tp : divisors) {
      for (const int64_t pp : divisors) {
        if (pp > maxChunks || devices / tp % (pp * cp) != 0)
          continue;
        const int64_t dp = devices / tp / pp / cp;
        // The data-parallel degree is the easiest to change.
        if (job.globalBatch % dp == 0)
          found.emplace_back(apart(dp, own.dp) / 2 + apart(tp, own.tp) +
                                 apart(pp, own.pp) + apart(cp, own.cp),
                             tp, pp, cp);
      }
    }
  }
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  std::vector<TrainingJob> jobs;
  for (const auto &[distance, tp, pp, cp] :
       llvm::ArrayRef(found).take_front(mostTried)) {
    TrainingJob &other = jobs.emplace_back(job);
    Layout &layout = other.layout;
    std::tie(layout.tp, layout.pp, layout.cp) = std::tie(tp, pp, cp);
    layout.dp = devices / tp / pp / cp;
    layout.ep = std::gcd(own.ep, devices / pp);
    layout.stageLayers.clear();
    other.microBatch = std::gcd(job.microBatch, job.globalBatch / layout.dp);
  }
  return jobs;
}

Error offerLayouts(Error error, const TrainingJob &job, int64_t devices,
                   llvm::function_ref<bool(const TrainingJob &)> divides) {
  constexpr size_t mostOffered = 3;
  std::vector<Note> offers;
  for (const TrainingJob &other : neighboursOf(job, devices)) {
    if (offers.size() == mostOffered || !divides(other))
      continue;
    const Layout &own = other.layout;
    std::string text = formatv("dp {0} x tp {1} x pp {2} x cp {3}", own.dp,
                               own.tp, own.pp, own.cp);
    if (own.ep != job.layout.ep)
      text += formatv(", with ep {0},", own.ep);
    if (other.microBatch != job.microBatch)
      text += formatv(", with a micro-batch of {0},", other.microBatch);
    offers.push_back({{}, text + " would do"});
  }
  if (const int64_t each = job.layout.dp * job.microBatch;
      job.globalBatch % each != 0)
    offers.push_back({{},
                      formatv("a global batch of {0} would divide",
                              (job.globalBatch / each + 1) * each)});
  return llvm::handleErrors(std::move(error), [&](LocatedError &cause) {
    if (!cause.loc.file.empty() && cause.loc != job.loc)
      cause.notes.push_back({cause.loc, "in this part of the model"});
    llvm::append_range(cause.notes, offers);
    return makeError(job.loc, cause.message, std::move(cause.notes));
  });
}

} // namespace perf::parallel
