// What the value `all` stands for.

#include "cost-models/parallel/Framework.h"
#include "cost-models/parallel/Shard.h"
#include "cost-models/parallel/Stages.h"
#include "explore/deployments/Family.h"
#include "passes/system/Deployment.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace perf::explore {

using scenario::Key;
using scenario::Scenario;

/// Past these, kernels gain nothing from a larger micro-batch, and are too
/// small after a further split of the sequence.
static constexpr int64_t mostMicroBatchTokens = 32'768;
static constexpr int64_t fewestContextTokens = 512;
/// The most ranks of a serving worker along one axis.
static constexpr int64_t mostWorkerRanks = 256;

static constexpr StringRef layoutKeys[] = {
    "train.tp",          "train.pp",
    "train.cp",          "train.ep",
    "train.dp",          "train.vp",
    "train.micro_batch", "train.sharding",
    "train.recompute",   "train.sequence_parallel"};
/// The whole numbers that may be `all`.
static constexpr StringRef trainCounts[] = {"tp", "pp", "cp",         "ep",
                                            "dp", "vp", "micro_batch"};
static constexpr StringRef poolCounts[] = {"tp", "pp", "ep", "dp", "replicas"};

static YamlNode scalarOf(const llvm::Twine &text, const SourceLoc &loc) {
  return {YamlNode::Scalar, loc, text.str()};
}

/// Null if the scenario has no such key, or leaves it to a spec.
static const Key *keyOf(const Axis &axis) {
  ArrayRef<Key> keys = scenario::scenarioKeys();
  const Key *key = nullptr;
  for (const StringRef part : scenario::pathOf(axis.key)) {
    key = scenario::findKey(keys, part);
    if (!key)
      return nullptr;
    keys = key->members;
  }
  return key;
}

static bool isCount(const Axis &axis) {
  const std::string path = keyPath(axis);
  const auto [group, name] = StringRef(path).rsplit('.');
  return group == "train" ? llvm::is_contained(trainCounts, name)
                          : (group == "serve" || group == "serve.prefill") &&
                                llvm::is_contained(poolCounts, name);
}

namespace {
/// What limits the layouts, at one setting of the other axes.
struct Room {
  int64_t devices = 1, batch = 0, tokensPerSample = 0;
  Graph model;
  /// The repeated layers, and the most parts that a pipeline can have.
  int64_t layers = 0, parts = 0;

  bool shards(const parallel::Layout &layout) const {
    return !llvm::errorToBool(parallel::shardGraph(model, layout).takeError());
  }

  bool attends() const {
    return llvm::any_of(model.ops, [](const GraphOp &op) {
      return op.kernel && std::holds_alternative<Attention>(*op.kernel);
    });
  }

  /// Whether the count `name` may be `value` in some layout.
  bool allows(StringRef name, int64_t value) const {
    const bool trains = batch > 0;
    if (name == "vp")
      return value == 1 || (2 * value <= layers && layers % value == 0);
    if (name == "micro_batch")
      return value == 1 || (batch % value == 0 &&
                            value * tokensPerSample <= mostMicroBatchTokens);
    if (trains ? devices % value != 0
               : value > devices ||
                     (value > mostWorkerRanks && name != "replicas"))
      return false;
    if (name == "tp")
      return shards({.tp = value});
    if (name == "ep")
      return shards({.dp = value, .ep = value});
    if (name == "cp")
      return value == 1 || (value * fewestContextTokens <= tokensPerSample &&
                            shards({.cp = value}));
    if (name == "pp")
      return value <= std::min(parts, parallel::maxChunks);
    return !trains || batch % value == 0;
  }
};

class Expander {
public:
  Expander(Sweep &sweep, Scenario &base, systems::Shelf &shelf,
           std::vector<std::string> &assumptions)
      : sweep(sweep), base(base), shelf(shelf), assumptions(assumptions) {}

  Error run() {
    const bool isImplied = sweep.axes.empty();
    if (isImplied && base.values().find("train"))
      for (const StringRef key : layoutKeys)
        sweep.axes.push_back({key.str(),
                              sweep.scenario->loc,
                              {scalarOf("all", sweep.scenario->loc)}});
    if (sweep.axes.empty())
      return sweep.scenario->error(
          "only training has layouts to try by default; add 'vary', as in "
          "'vary: {serve.tp: all, serve.replicas: all}'");
    for (Axis &axis : sweep.axes)
      if (standsForAll(axis))
        if (Error error = open(axis))
          return error;
    // A list of replicas would otherwise have to fill the devices.
    const Axis *replicas = axisAt("serve.replicas");
    if (counts.empty() && !(replicas && written("hardware.devices")))
      return Error::success();
    const Axis &first = counts.empty() ? *replicas : *counts.front();
    loc = first.loc;
    block = keyPath(first).substr(0, 5);
    for (const Axis &axis : sweep.axes)
      if (llvm::is_contained({"train", "serve", "serve.prefill", "hardware"},
                             StringRef(keyPath(axis))))
        return makeError(
            axis.loc, "'all' cannot tell what is left when the whole of '" +
                          axis.key + "' is varied; vary its keys one by one");
    const bool trains = block == "train";
    if (Error error = trains ? freeTraining() : freeServing())
      return error;
    for (Axis *axis : counts)
      spellOut(*axis);
    if (isImplied)
      llvm::erase_if(sweep.axes, [](const Axis &axis) {
        return axis.key == "train.ep" && axis.values.size() == 1;
      });
    if (trains) {
      dropSelective();
      limitTraining();
    } else {
      limitServing();
    }
    if (Error error = bindConditions(sweep))
      return error;
    for (const std::string &text : conditions)
      if (Error error = addCondition(sweep, text, loc))
        return error;
    return Error::success();
  }

private:
  /// Spells out a choice or a flag, and leaves a count for later.
  Error open(Axis &axis) {
    const SourceLoc place = axis.values.front().loc;
    const Key *key = keyOf(axis);
    opened.insert(keyPath(axis));
    if (key && isCount(axis)) {
      counts.push_back(&axis);
      axis.values = {scalarOf("1", place)};
      return Error::success();
    }
    if (!key || (key->type != Key::Choice && key->type != Key::Flag)) {
      // A key that does not exist has a better error.
      if (Scenario tried = base; !key)
        if (Error error = setValue(tried, axis, axis.values.front()))
          return error;
      return makeError(place,
                       "'all' is for a degree, a choice or a flag; give '" +
                           axis.key + "' a list or a range");
    }
    static constexpr StringRef flags[] = {"false", "true"};
    axis.values.clear();
    for (const StringRef name : key->type == Key::Flag ? flags : key->choices)
      axis.values.push_back(scalarOf(name, place));
    return Error::success();
  }

  Axis *axisAt(StringRef path) const {
    const auto found = llvm::find_if(
        sweep.axes, [&](const Axis &axis) { return keyPath(axis) == path; });
    return found == sweep.axes.end() ? nullptr : &*found;
  }

  const YamlNode *written(StringRef path) const {
    const YamlNode *node = base.values().node();
    for (const StringRef part : llvm::split(path, '.'))
      node = node ? node->find(part) : nullptr;
    return node;
  }

  /// In a condition: the key if it is varied, or else its value.
  std::string term(StringRef path, int64_t otherwise = 1) const {
    if (const Axis *axis = axisAt(path))
      return axis->key;
    const YamlNode *node = written(path);
    return std::to_string(node ? llvm::cantFail(node->asInteger()) : otherwise);
  }

  std::string product(StringRef group, ArrayRef<StringRef> names) const {
    std::vector<std::string> factors;
    for (const StringRef name : names)
      if (std::string each = term((group + "." + name).str()); each != "1")
        factors.push_back(std::move(each));
    return factors.empty() ? "1" : llvm::join(factors, " * ");
  }

  Error pin(StringRef path, int64_t value) {
    return base.set(path, scalarOf(llvm::Twine(value), loc));
  }

  Error drop(StringRef path, StringRef why) {
    if (!written(path) || axisAt(path))
      return Error::success();
    assumptions.push_back(
        formatv("The scenario's {0} is set aside: {1}.", path, why));
    return base.set(path, {YamlNode::Null, loc});
  }

  /// The scenario's own layout, with the first value of every other axis but
  /// for `changed`.
  Expected<Room> roomAt(const Axis *changed, const YamlNode *value) const {
    Scenario own = base;
    for (const Axis &axis : sweep.axes)
      if (!isCount(axis))
        if (Error error = setValue(
                own, axis, &axis == changed ? *value : axis.values.front()))
          return error;
    if (!own.values().find(block))
      if (Error error = own.set(block, {YamlNode::Map, loc}))
        return error;
    if (Error error = own.check())
      return error;
    Expected<systems::Trial> trial = tryScenario(own, shelf);
    if (!trial)
      return trial.takeError();
    Room room{trial->devices, trial->globalBatch, trial->tokensPerSample};
    if (own.block() == "serve") {
      Expected<Cluster> cluster = systems::clusterOf(
          own.hardware(), own.hardware().integer("devices"), &shelf);
      if (!cluster)
        return cluster.takeError();
      room.devices = cluster->devices;
    }
    if (Error error = trial->model().moveInto(room.model))
      return error;
    int64_t rounds = 0;
    for (const parallel::Segment &segment : parallel::segmentsOf(room.model)) {
      rounds += segment.rounds;
      room.layers += segment.rounds > 1 ? segment.rounds : 0;
    }
    room.parts = room.layers > 0 ? room.layers : rounds;
    return room;
  }

  /// One for each model, count of devices and global batch.
  Error findRooms() {
    rooms.clear();
    if (Error error = roomAt(nullptr, nullptr).moveInto(rooms.emplace_back()))
      return error;
    for (const Axis &axis : sweep.axes)
      if (const std::string path = keyPath(axis);
          path.starts_with("workload") || path == "hardware.devices" ||
          path == "train.global_batch")
        for (const YamlNode &value : llvm::drop_begin(axis.values))
          if (Error error =
                  roomAt(&axis, &value).moveInto(rooms.emplace_back()))
            return error;
    return Error::success();
  }

  /// Every layout does the scenario's own work on its own devices.
  Error freeTraining() {
    if (const Axis *passes = axisAt("train.micro_batches"))
      return makeError(passes->loc, "with 'all', the micro-batches follow from "
                                    "the layout; vary 'train.global_batch'");
    Expected<Room> own = roomAt(nullptr, nullptr);
    if (!own)
      return own.takeError();
    for (const auto &[path, value] :
         {std::pair("hardware.devices", own->devices),
          {"train.global_batch", own->batch}}) {
      if (written(path) || axisAt(path))
        continue;
      assumptions.push_back(formatv(
          "Every layout has {0}={1}, which follows from the scenario's own.",
          path, value));
      if (Error error = pin(path, value))
        return error;
    }
    if (Error error = drop("train.dp", "it takes the devices that are left"))
      return error;
    if (Error error = drop("train.micro_batches", "the global batch is kept"))
      return error;
    if (axisAt("train.pp") || axisAt("train.vp"))
      if (Error error = drop("train.stage_layers", "the stages are balanced"))
        return error;
    return findRooms();
  }

  /// Replicas that are given set the devices, and others fill them.
  Error freeServing() {
    if (Error error = findRooms())
      return error;
    fills = axisAt("hardware.devices") ||
            !(axisAt("serve.replicas") || written("serve.replicas"));
    if (fills && !written("hardware.devices") && !axisAt("hardware.devices"))
      return pin("hardware.devices", rooms.front().devices);
    if (fills)
      return Error::success();
    assumptions.push_back(formatv("A set-up takes at most {0} devices; "
                                  "hardware.devices sets that limit.",
                                  rooms.front().devices));
    return base.set("hardware.devices", {YamlNode::Null, loc});
  }

  void spellOut(Axis &axis) {
    const Key &key = *keyOf(axis);
    const SourceLoc place = axis.values.front().loc;
    int64_t most = mostMicroBatchTokens;
    for (const Room &room : rooms)
      most = std::max(most, room.devices);
    axis.values.clear();
    for (int64_t value = 1; value <= std::min(most, int64_t(key.max)); ++value)
      if (llvm::any_of(rooms, [&](const Room &room) {
            return room.allows(key.name, value);
          }))
        axis.values.push_back(scalarOf(llvm::Twine(value), place));
    if (key.name == "micro_batch")
      assumptions.push_back(formatv("A micro-batch has one sample, or at most "
                                    "{0:N} tokens.",
                                    mostMicroBatchTokens));
    if (key.name == "cp")
      assumptions.push_back(
          formatv("Context parallelism leaves a rank at least "
                  "{0} tokens of a sequence.",
                  fewestContextTokens));
  }

  /// Fused attention keeps no scores, so unless a framework recomputes more
  /// than those, `selective` repeats `none`.
  void dropSelective() {
    const scenario::Values train = base.values().group("train");
    if (!opened.contains("train.recompute") || axisAt("train.framework") ||
        axisAt("train.fused_attention") ||
        !train.flag("fused_attention").value_or(true) ||
        !llvm::all_of(rooms, [](const Room &room) { return room.attends(); }))
      return;
    const auto framework = llvm::expectedToOptional(
        parallel::loadFramework(train.path("framework")));
    if (!framework || (*framework)->selectiveShare > 0)
      return;
    llvm::erase_if(
        axisAt("train.recompute")->values,
        [](const YamlNode &value) { return value.text == "selective"; });
    assumptions.emplace_back("Selective recomputation is not tried: with fused "
                             "attention, it is the same as none.");
  }

  void require(const std::string &text) { conditions.push_back(text); }

  void limitTraining() {
    const std::string devices = term("hardware.devices");
    const std::string batch = term("train.global_batch");
    const std::string model = product("train", {"tp", "pp", "cp"});
    const std::string pp = term("train.pp"), vp = term("train.vp");
    if (axisAt("train.dp")) {
      require(product("train", {"dp", "tp", "pp", "cp"}) + " == " + devices);
      require(formatv("{0} % ({1}) == 0", batch,
                      product("train", {"dp", "micro_batch"})));
    } else {
      require(formatv("{0} % ({1}) == 0", devices, model));
      require(formatv("({0} * {1}) % ({2} * {3}) == 0", batch, model, devices,
                      term("train.micro_batch")));
    }
    if (term("train.ep") != "1")
      require(
          formatv("{0} % ({1}) == 0", devices, product("train", {"pp", "ep"})));
    const Room &first = rooms.front();
    if (opened.contains("train.vp"))
      require(formatv("{0} == 1 or {1} > 1", vp, pp));
    if (opened.contains("train.vp") &&
        llvm::all_of(rooms, [&](const Room &room) {
          return room.layers == first.layers;
        }))
      require(
          formatv("{0} == 1 or {1} % ({2} * {0}) == 0", vp, first.layers, pp));
    if (opened.contains("train.sequence_parallel"))
      require(formatv("{0} == false or {1} > 1",
                      term("train.sequence_parallel"), term("train.tp")));
    if (!opened.contains("train.sharding"))
      return;
    const std::string sharding = term("train.sharding");
    require(formatv("{0} == none or {1} < {2}", sharding,
                    product("train", {"tp", "pp"}), devices));
    require(formatv("{0} == none or {0} == zero1 or {1} == 1", sharding, pp));
    assumptions.emplace_back("ZeRO-2 and ZeRO-3 are tried only without a "
                             "pipeline, whose stages keep their parameters and "
                             "gradients whole.");
  }

  void limitServing() {
    const std::string devices = term("hardware.devices", rooms.front().devices);
    const std::string pool = product("serve", {"replicas", "dp", "tp", "pp"});
    if (term("serve.ep") != "1")
      require(product("serve", {"replicas", "ep", "pp"}) + " <= " + devices);
    std::string all = pool;
    if (written("serve.prefill") ||
        llvm::any_of(sweep.axes, [](const Axis &axis) {
          return keyPath(axis).starts_with("serve.prefill.");
        })) {
      all += " + " + term("serve.prefill.replicas");
      for (const std::string name : {"dp", "tp", "pp"}) {
        const std::string own = "serve.prefill." + name;
        all +=
            " * " + term(axisAt(own) || written(own) ? own : "serve." + name);
      }
    }
    require(fills && all == pool
                ? formatv("{0} % ({1}) == 0", devices, pool).str()
                : all + " <= " + devices);
  }

  Sweep &sweep;
  Scenario &base;
  systems::Shelf &shelf;
  std::vector<std::string> &assumptions;
  /// The paths of the axes that were `all`, and those that are whole numbers.
  std::set<std::string> opened;
  std::vector<Axis *> counts;
  /// Of the first of those.
  SourceLoc loc;
  std::string block;
  std::vector<Room> rooms;
  std::vector<std::string> conditions;
  /// Every serving set-up takes all the devices.
  bool fills = false;
};
} // namespace

Error expandAll(Sweep &sweep, Scenario &base, systems::Shelf &shelf,
                std::vector<std::string> &assumptions) {
  return Expander(sweep, base, shelf, assumptions).run();
}

} // namespace perf::explore
