#include "workloads/scenario/LoadBlock.h"

#include "formats/requests/RequestTrace.h"
#include "workloads/scenario/KeyForms.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::scenario {

using namespace serving;

static constexpr StringRef arrivalNames[] = {"poisson",     "bursty",  "even",
                                             "closed_loop", "offline", "trace"};
static constexpr StringRef shapeNames[] = {"fixed",  "uniform",     "lognormal",
                                           "normal", "exponential", "zipf"};
static constexpr StringRef orderNames[] = {"month_first", "day_first"};
static constexpr int32_t mostRanks = 1'000'000;
static constexpr double mostSkew = 20;

static constexpr Key lengthKeys[] = {
    {"mean", Key::Number, "Alone, the length of every request", 1,
     maxRequestTokens},
    {"deviation", Key::Number, "The standard deviation", 0, maxRequestTokens},
    {"min", Key::Integer, "The shortest length", 1, maxRequestTokens},
    {"max", Key::Integer, "The longest length", 1, maxRequestTokens},
    {"skew", Key::Number, "The exponent of Zipf's law", 0, mostSkew},
    {"distribution", Key::Choice,
     "By default lognormal with a deviation, and uniform with no mean", 0, 0,
     shapeNames}};

static constexpr Key prefixKeys[] = {
    {"count", Key::Integer, "Different prefixes; by default 1", 1, mostRanks},
    {"tokens", Key::Integer, "Of each; a part of input_tokens", 1,
     maxRequestTokens},
    {"hit_rate", Key::Number, "The part of the requests that start with one", 0,
     1},
    {"skew", Key::Number, "The k-th has the weight k^-skew", 0, mostSkew}};

static constexpr Key adapterKeys[] = {
    {"count", Key::Integer, "Different adapters", 0, UINT16_MAX},
    {"share", Key::Number, "The part of the requests that use one", 0, 1},
    {"skew", Key::Number, "The k-th has the weight k^-skew", 0, mostSkew}};

static constexpr Key keys[] = {
    {"arrivals", Key::Choice, "By default what the other keys imply", 0, 0,
     arrivalNames},
    {"rate", Key::Number, "Requests a second; a trace is scaled to it", 1e-6,
     1e9},
    {"burstiness", Key::Number,
     "The standard deviation of the gaps over their mean", 0.01, 100},
    {"concurrency", Key::Integer, "Requests in flight in a closed loop", 1,
     maxRequests},
    {"requests", Key::Integer, "By default 1000, or all of a trace", 1,
     maxRequests},
    {"trace", Key::Text, "An Azure, Mooncake or Vidur trace, or a request log"},
    {"date_order", Key::Choice, "Of a trace's dates such as 01/02/2024", 0, 0,
     orderNames},
    {"time_unit", Key::Time, "Of a trace's times that are numbers: '1 ms'"},
    groupKey("input_tokens", "The length of a prompt", lengthKeys, true),
    groupKey("output_tokens", "The length of an answer", lengthKeys, true),
    groupKey("prefixes", "Starts that prompts share", prefixKeys),
    groupKey("adapters", "The LoRA adapters that requests use", adapterKeys,
             true),
    {"model_shares", Key::Integers, "A weight for each model; by default equal",
     0, 1e9}};

ArrayRef<Key> loadKeys() { return keys; }

/// Fails if `values` lacks a key of `needed`, or has one of `unused`.
static Error checkUse(Values values, const llvm::Twine &what,
                      ArrayRef<StringRef> needed, ArrayRef<StringRef> unused) {
  for (const StringRef key : needed)
    if (!values.find(key))
      return makeError(values.loc(), what + " needs '" + key + "'; add it");
  for (const StringRef key : unused)
    if (values.find(key))
      return makeError(values.loc(key),
                       what + " has no use for '" + key +
                           "'; remove it, which the value null also does");
  return Error::success();
}

static Error checkShape(Values values, Lengths::Shape shape, StringRef name) {
  const std::string what =
      ("the " + shapeNames[shape] + " distribution of '" + name + "'").str();
  switch (shape) {
  case Lengths::Uniform:
    return checkUse(values, what, {"max"}, {"mean", "deviation", "skew"});
  case Lengths::Zipf:
    return checkUse(values, what, {"max"}, {"mean", "deviation"});
  case Lengths::Lognormal:
  case Lengths::Normal:
    return checkUse(values, what, {"mean", "deviation"}, {"skew"});
  case Lengths::Exponential:
    return checkUse(values, what, {"mean"}, {"deviation", "skew"});
  case Lengths::Fixed:
    break;
  }
  return checkUse(values, what, {"mean"}, {"deviation", "skew", "min", "max"});
}

static Expected<Lengths> readLengths(Values load, StringRef name) {
  const Values values = load.group(name);
  Lengths lengths;
  if (const auto shape = values.choice("distribution", shapeNames))
    lengths.shape = Lengths::Shape(*shape);
  else if (values.find("deviation"))
    lengths.shape = Lengths::Lognormal;
  else if (!values.find("mean"))
    lengths.shape = values.find("skew") ? Lengths::Zipf : Lengths::Uniform;
  if (Error error = checkShape(values, lengths.shape, name))
    return error;
  lengths.min = int32_t(values.integer("min").value_or(lengths.min));
  lengths.max = int32_t(values.integer("max").value_or(lengths.max));
  lengths.mean = values.number("mean").value_or(lengths.min);
  lengths.deviation = values.number("deviation").value_or(0);
  lengths.skew = values.number("skew").value_or(lengths.skew);
  if (lengths.min > lengths.max)
    return makeError(values.loc("min"), "'min' is above 'max'; lower it");
  if (lengths.mean < lengths.min || lengths.mean > lengths.max)
    return makeError(values.loc("mean"),
                     "'mean' is not between 'min' and 'max'; change one");
  if (lengths.shape == Lengths::Zipf && lengths.max - lengths.min >= mostRanks)
    return makeError(values.loc("max"),
                     llvm::formatv("a zipf distribution has at most {0:N} "
                                   "lengths; lower 'max'",
                                   mostRanks));
  if (lengths.shape == Lengths::Fixed)
    lengths.max = int32_t(std::lround(lengths.mean));
  return lengths;
}

static Error readArrivals(Values load, LoadSpec &spec) {
  if (const auto kind = load.choice("arrivals", arrivalNames))
    spec.arrivals = Arrivals(*kind);
  else if (load.find("concurrency"))
    spec.arrivals = Arrivals::ClosedLoop;
  else if (load.find("burstiness"))
    spec.arrivals = Arrivals::Bursty;
  else if (load.find("trace"))
    spec.arrivals = Arrivals::Trace;
  else if (load.find("rate"))
    spec.arrivals = Arrivals::Poisson;
  spec.rate = Hertz(load.number("rate").value_or(0));
  spec.burstiness = load.number("burstiness").value_or(spec.burstiness);
  spec.concurrency = load.integer("concurrency").value_or(0);
  spec.requests = load.integer("requests").value_or(spec.requests);
  const std::string what =
      ("a load with 'arrivals: " + arrivalNames[unsigned(spec.arrivals)] + "'")
          .str();
  switch (spec.arrivals) {
  case Arrivals::Bursty:
    return checkUse(load, what, {"rate"}, {"concurrency"});
  case Arrivals::ClosedLoop:
    return checkUse(load, what, {"concurrency"}, {"rate", "burstiness"});
  case Arrivals::Offline:
    return checkUse(load, what, {}, {"rate", "burstiness", "concurrency"});
  case Arrivals::Trace:
    return checkUse(load, what, {"trace"}, {"burstiness", "concurrency"});
  case Arrivals::Poisson:
  case Arrivals::Even:
    break;
  }
  return checkUse(load, what, {"rate"}, {"burstiness", "concurrency"});
}

static Error readTrace(Values load, LoadSpec &spec) {
  if (Error error = checkUse(load, "a load with a trace", {},
                             {"input_tokens", "output_tokens"}))
    return error;
  RequestTraceOptions options{.timeUnit = load.time("time_unit")};
  if (const auto order = load.choice("date_order", orderNames))
    options.dayFirst = *order == 1;
  if (options.timeUnit &&
      (options.timeUnit->value <= 0 || options.timeUnit->value > 1e6))
    return makeError(load.loc("time_unit"),
                     "expected a 'time_unit' such as '1 ms', '1 s' or '1 day'");
  Expected<Load> trace = readRequestTrace(load.path("trace"), options);
  if (!trace)
    return load.blame("trace", trace.takeError());
  const auto rows = int64_t(trace->requests.size());
  spec.requests = load.integer("requests").value_or(rows);
  if (spec.requests > rows)
    return makeError(load.loc("requests"),
                     llvm::formatv("the trace has only {0:N} requests; lower "
                                   "'requests', or remove it",
                                   rows));
  if (!trace->segments.empty())
    if (Error error =
            checkUse(load, "a trace with 'hash_ids'", {}, {"prefixes"}))
      return error;
  spec.trace = std::make_shared<const Load>(std::move(*trace));
  return Error::success();
}

static Error readSynthetic(Values load, LoadSpec &spec) {
  if (Error error = checkUse(load, "a load with no 'trace'",
                             {"input_tokens", "output_tokens"},
                             {"date_order", "time_unit"}))
    return error;
  if (Error error = readLengths(load, "input_tokens").moveInto(spec.input))
    return error;
  return readLengths(load, "output_tokens").moveInto(spec.output);
}

static Popularity readPopularity(Values things, StringRef shareKey) {
  return {int32_t(things.integer("count").value_or(1)),
          things.number("skew").value_or(0),
          things.number(shareKey).value_or(1)};
}

static Error readPrefixes(Values prefixes, LoadSpec &spec) {
  if (Error error = checkUse(prefixes, "'prefixes'", {"tokens"}, {}))
    return error;
  spec.prefixes = readPopularity(prefixes, "hit_rate");
  spec.prefixTokens = int32_t(prefixes.integer("tokens").value_or(0));
  if (spec.prefixTokens > spec.input.max)
    return makeError(prefixes.loc("tokens"),
                     "a prefix is a part of a prompt, and no prompt is this "
                     "long; lower 'tokens', or raise 'input_tokens'");
  return Error::success();
}

static Error readShares(Values load, size_t models, LoadSpec &spec) {
  if (!load.find("model_shares")) {
    spec.modelShares.assign(models, 1);
    return Error::success();
  }
  const std::vector<int64_t> shares = load.integers("model_shares");
  if (shares.size() != models)
    return makeError(load.loc("model_shares"),
                     llvm::formatv("'model_shares' needs one weight for each "
                                   "model: {0}, not {1}",
                                   models, shares.size()));
  if (llvm::all_of(shares, [](int64_t share) { return share == 0; }))
    return makeError(load.loc("model_shares"),
                     "every model's share is 0; raise one");
  spec.modelShares.assign(shares.begin(), shares.end());
  return Error::success();
}

Expected<LoadSpec> readLoadSpec(Values load, size_t models) {
  LoadSpec spec;
  if (Error error = readArrivals(load, spec))
    return error;
  if (Error error = readShares(load, models, spec))
    return error;
  if (Error error = load.find("trace") ? readTrace(load, spec)
                                       : readSynthetic(load, spec))
    return error;
  if (load.find("prefixes"))
    if (Error error = readPrefixes(load.group("prefixes"), spec))
      return error;
  if (load.find("adapters"))
    spec.adapters = readPopularity(load.group("adapters"), "share");
  return spec;
}

} // namespace perf::scenario
