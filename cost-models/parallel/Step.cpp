#include "cost-models/parallel/Step.h"

#include "cost-models/parallel/Pipeline.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using llvm::Error;
using llvm::Expected;

namespace perf::parallel {

static constexpr size_t axes = std::size(axisNames);
static constexpr double mib = 1 << 20;

/// The expected largest of `count` standard normal values, by Blom's formula.
static double expectedLargest(double count) {
  const double tail = 0.625 / (count + 0.25);
  double low = 0;
  double high = 10;
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::sqrt(2.0)) / 2 > tail ? low : high) = middle;
  }
  return low;
}

namespace {
/// What a rank spends on a stretch of a step.
struct Spent {
  Seconds compute;
  Joules energy;
  std::array<Traffic, axes> traffic;
  std::array<Seconds, axes> exposed;

  Seconds time() const { return llvm::sum_of(exposed, compute); }
  void add(const Spent &other, double times) {
    compute += other.compute * times;
    energy += other.energy * times;
    for (size_t axis = 0; axis < axes; ++axis) {
      if (other.traffic[axis].time == Seconds())
        continue;
      traffic[axis].add(other.traffic[axis], times);
      exposed[axis] += other.exposed[axis] * times;
    }
  }
};

/// The ranks that have the same parameters, and what a byte costs among them.
struct Replicas {
  double count = 1;
  /// What one collective carries.
  Bytes message;
  Traffic gather, reduce;
};

struct Stage {
  /// Of one micro-batch in all its chunks, and of what follows the last.
  std::array<Spent, 2> passes;
  Spent tail;
  std::array<Parameters, 2> parameters;
  int64_t layers = 0;
  /// Of one micro-batch in all its chunks, and the most in use besides.
  Bytes saved, working;
  /// The largest round's parameters that are gathered to be used.
  Bytes gathered;
};

class Composer {
public:
  Composer(const MicroBatch &batch, const TrainingJob &job, const Chip &chip,
           const Cluster &cluster, const Framework &framework)
      : batch(batch), job(job), layout(job.layout), chip(chip),
        cluster(cluster), framework(framework),
        pipeline{job.pipeline, layout.pp,
                 job.globalBatch / layout.dp / job.microBatch},
        wide(llvm::is_contained(framework.wideGradients, batch.type.str())) {
    for (const auto [name, share] : llvm::zip_equal(axisNames, hiding)) {
      const bool overlaps =
          job.overlap.value_or(llvm::is_contained(framework.overlaps, name));
      share = overlaps ? framework.overlap : 0;
    }
    // An all-reduce must end before the next op starts. Only the gathers and
    // scatters of sequence parallelism can be cut up along with a matmul.
    if (!layout.sequenceParallel)
      hiding[unsigned(Axis::Tensor)] = 0;
    if (job.tensorOverlap)
      hiding[unsigned(Axis::Tensor)] = framework.overlap;
  }

  Expected<TrainingResult> compose(std::vector<Span> *trace) {
    Expected<std::vector<Chunk>> chunks =
        cutStages(batch.segments, layout, job.loc);
    if (!chunks)
      return chunks.takeError();
    stages.resize(layout.pp);
    for (const size_t kind : {0, 1})
      if (Error error = findReplicas(kind, *chunks))
        return error;
    if (Error error = addChunks(*chunks))
      return error;
    for (Stage &stage : stages)
      addTail(stage);
    return summarise(trace);
  }

  /// A stage does all its work after the first micro-batch has reached it, and
  /// before the last one goes back through the stages before it.
  Expected<TrainingResult> bound() {
    constexpr double rounding = 1e-9;
    Expected<std::vector<Chunk>> chunks =
        cutStages(batch.segments, layout, job.loc);
    if (!chunks)
      return chunks.takeError();
    stages.resize(layout.pp);
    for (const size_t kind : {0, 1})
      replicas[kind].count = double(replicaGroup(batch, layout, kind).size);
    std::vector<Seconds> ends(layout.pp);
    Seconds before;
    for (const auto [index, chunk] : llvm::enumerate(*chunks)) {
      const size_t place = index % ends.size();
      const Seconds time =
          passOf(chunk, false).time() + passOf(chunk, true).time();
      if (index == place)
        ends[place] = std::exchange(before, before + time);
      ends[place] += time * double(pipeline.microBatches);
      pipeline.forward.emplace_back();
      addMemory(chunk, index == 0, stages[place]);
    }
    TrainingResult result{.step = *llvm::max_element(ends) * (1 - rounding)};
    for (const auto [place, stage] : llvm::enumerate(stages))
      result.stages.push_back({stage.layers, memoryOf(int64_t(place))});
    return result;
  }

private:
  bool shards(Sharding level) const { return layout.sharding >= level; }

  Bytes gradientsOf(const Parameters &own) const {
    return wide ? Bytes(4 * own.trainedElements) : own.trained;
  }

  /// A message is a bucket or a layer, whichever is larger, and at most all
  /// that a stage has.
  Error findReplicas(size_t kind, llvm::ArrayRef<Chunk> chunks) {
    Replicas &own = replicas[kind];
    const RankGroup group = replicaGroup(batch, layout, kind);
    own.count = double(group.size);
    own.message =
        job.bucket > Bytes() ? job.bucket : Bytes(framework.bucketMib * mib);
    Bytes total;
    for (const Chunk &chunk : chunks) {
      for (const Piece &piece : chunk) {
        const Parameters &each = batch.rounds[piece.segment].parameters[kind];
        const Bytes size =
            shards(Sharding::Zero3) ? each.all : gradientsOf(each);
        total += size * double(piece.rounds);
        if (shards(Sharding::Zero3) && batch.segments[piece.segment].rounds > 1)
          own.message = std::max(own.message, size);
      }
    }
    own.message = std::min(own.message, total / double(layout.pp));
    if (own.message == Bytes())
      return Error::success();
    Expected<Traffic> gather =
        trafficOf({CollectiveKind::AllGather, own.message, group}, cluster);
    if (!gather)
      return gather.takeError();
    own.gather.add(*gather, 1 / own.message.value);
    Expected<Traffic> reduce =
        trafficOf({shards(Sharding::Zero1) ? CollectiveKind::ReduceScatter
                                           : CollectiveKind::AllReduce,
                   own.message / job.compression, group},
                  cluster);
    if (!reduce)
      return reduce.takeError();
    own.reduce.add(*reduce, 1 / own.message.value);
    return Error::success();
  }

  /// Adds `traffic`, of which `share` may run beside `cover` of compute.
  void charge(Spent &spent, Axis axis, const Traffic &traffic, Seconds cover,
              double share = 1) const {
    if (traffic.time == Seconds())
      return;
    const auto index = unsigned(axis);
    const double scale = framework.linkScale *
                         (axis == Axis::Expert ? framework.routingScale : 1);
    const Seconds time = traffic.time * scale;
    spent.traffic[index].add(traffic, scale);
    spent.energy += traffic.energy;
    spent.exposed[index] +=
        time - std::min(time * share, cover) * hiding[index];
  }

  Seconds streaming(Bytes size) const {
    return Seconds(chip.bytesPerSecond > 0 ? size.value / chip.bytesPerSecond
                                           : 0);
  }

  /// What a pass takes. Kernels are uneven, so the device waits for the host
  /// before the host is the slower on average.
  Seconds computeOf(const RoundCost &round, size_t segment, bool back) const {
    const PassCost &pass = round.passes[back];
    // The loss writes what it keeps, and reads it back.
    Bytes moved(round.results * framework.lossBytes * 2);
    if (back && pipeline.microBatches > 1 && !framework.fusedAccumulation)
      for (const auto [own, group] : llvm::zip(round.parameters, replicas))
        moved +=
            gradientsOf(own) * 3 / (shards(Sharding::Zero2) ? group.count : 1);
    const Seconds matmuls =
        pass.matrix + pass.narrowMatrix * framework.narrowScale +
        (pass.experts + pass.narrowExperts * framework.narrowScale) *
            framework.expertScale;
    Seconds attention = pass.attention * framework.attentionScale;
    if (framework.attentionTflops > 0)
      attention = std::max(attention, Seconds(2e-12 * pass.attentionMacs /
                                              framework.attentionTflops));
    const Seconds device = matmuls * framework.matrixScale + attention +
                           pass.vector * framework.vectorScale +
                           streaming(moved);
    // Outside repeated layers, the host's queue evens out over many ops.
    if (batch.segments[segment].rounds == 1)
      return device;
    return Seconds(
        std::hypot(device.value, pass.launches * framework.dispatchUs * 1e-6));
  }

  Spent passOf(const Chunk &chunk, bool back) const {
    Spent spent;
    std::array<Traffic, 3> inner;
    Traffic data;
    double rounds = 0;
    for (const Piece &piece : chunk) {
      const RoundCost &round = batch.rounds[piece.segment];
      const auto times = double(piece.rounds);
      spent.compute += computeOf(round, piece.segment, back) * times;
      spent.energy += round.passes[back].energy * times;
      for (const auto [sum, part] :
           llvm::zip(inner, round.passes[back].traffic))
        sum.add(part, times);
      for (const auto [own, group] : llvm::zip(round.parameters, replicas)) {
        // A pipeline keeps its stage whole from one micro-batch to the next.
        if (layout.pp > 1)
          break;
        if (shards(Sharding::Zero3))
          data.add(group.gather, own.all.value * times);
        if (shards(Sharding::Zero2) && back)
          data.add(group.reduce, gradientsOf(own).value * times);
      }
      rounds += times;
    }
    for (const auto [axis, traffic] : llvm::enumerate(inner))
      charge(spent, Axis(axis), traffic, spent.compute);
    // Nothing hides the first layer's gather, or its reduction.
    charge(spent, Axis::Data, data, spent.time(),
           1 - 1 / std::max(rounds, 1.0));
    return spent;
  }

  void addMemory(const Chunk &chunk, bool isFirst, Stage &stage) const {
    Bytes saved;
    Bytes peak;
    for (const Piece &piece : chunk) {
      const RoundCost &round = batch.rounds[piece.segment];
      Bytes gathered;
      for (const size_t kind : {0, 1}) {
        stage.parameters[kind].add(round.parameters[kind],
                                   double(piece.rounds));
        if (replicas[kind].count > 1)
          gathered += round.parameters[kind].all;
      }
      stage.gathered = std::max(stage.gathered, gathered);
      if (!isFirst && layout.pp > 1)
        stage.parameters[0].add(round.borrowed, double(piece.rounds));
      if (batch.segments[piece.segment].rounds > 1)
        stage.layers += piece.rounds;
      const Bytes loss(round.results * framework.lossBytes);
      saved += round.saved * double(piece.rounds) + loss;
      peak = std::max(peak, saved + round.working);
    }
    stage.saved += saved;
    stage.working = std::max(stage.working, peak - saved);
  }

  /// A stage sends `size` on to the next; the last sends to the first.
  Expected<Traffic> sendFrom(int64_t stage, Bytes size) {
    const auto [entry, isNew] = sends.try_emplace({stage, size});
    if (!isNew)
      return entry->second;
    const int64_t ranks = layout.devices() / layout.pp;
    const bool wraps = stage == layout.pp - 1;
    const RankGroup pair{.size = 2,
                         .stride = wraps ? stage * ranks : ranks,
                         .first = wraps ? 0 : stage * ranks,
                         .everywhere = true};
    // Tensor-parallel ranks with the same activations send a share each, and
    // gather it on the other side.
    const int64_t shares = layout.sequenceParallel ? 1 : layout.tp;
    for (const Collective &part :
         {Collective{CollectiveKind::SendReceive, size / double(shares), pair},
          Collective{CollectiveKind::AllGather,
                     size,
                     {.size = shares, .everywhere = true}}}) {
      Expected<Traffic> traffic = trafficOf(part, cluster);
      if (!traffic)
        return traffic;
      entry->second.add(*traffic, 1);
    }
    return entry->second;
  }

  Error addChunks(llvm::ArrayRef<Chunk> chunks) {
    Traffic before;
    Bytes handed;
    for (const auto [index, chunk] : llvm::enumerate(chunks)) {
      const auto place = int64_t(index) % layout.pp;
      if (!chunk.empty())
        handed = batch.rounds[chunk.back().segment].handed;
      Traffic after;
      if (layout.pp > 1 && index + 1 < chunks.size())
        if (Error error = sendFrom(place, handed).moveInto(after))
          return error;
      for (const bool back : {false, true}) {
        Spent spent = passOf(chunk, back);
        charge(spent, Axis::Pipeline, back ? before : after, spent.compute);
        (back ? pipeline.backward : pipeline.forward).push_back(spent.time());
        stages[place].passes[back].add(spent, 1);
      }
      addMemory(chunk, index == 0, stages[place]);
      before = std::move(after);
    }
    return Error::success();
  }

  /// Gradients are reduced behind the last backward pass, and new parameters
  /// gathered behind the next step's first forward pass.
  void addTail(Stage &stage) const {
    const bool once = layout.pp > 1;
    for (const auto [own, group] : llvm::zip(stage.parameters, replicas)) {
      const double share = shards(Sharding::Zero1) ? 1 / group.count : 1;
      stage.tail.compute += own.update * share;
      stage.tail.energy += own.updateEnergy * share;
    }
    // An interleaved stage runs a chunk on a group of micro-batches in turn.
    const double passes =
        layout.vp > 1
            ? 1 + double(std::min(layout.pp, pipeline.microBatches) - 1) *
                      (1 - 1 / double(layout.vp))
            : 1;
    for (const bool back : {false, true}) {
      const bool happens =
          back ? once || !shards(Sharding::Zero2)
               : shards(Sharding::Zero1) && (once || !shards(Sharding::Zero3));
      Traffic data;
      double messages = 0;
      for (const auto [own, group] : llvm::zip(stage.parameters, replicas)) {
        const Bytes size = back                      ? gradientsOf(own)
                           : shards(Sharding::Zero3) ? own.all
                                                     : own.trained;
        if (!happens || group.count == 1 || group.message == Bytes())
          continue;
        data.add(back ? group.reduce : group.gather, size.value);
        messages += size / group.message;
      }
      const double share = 1 - 1 / std::max(messages, 1.0);
      charge(stage.tail, Axis::Data, data,
             stage.passes[back].time() * passes * share, share);
    }
  }

  MemoryParts memoryOf(int64_t place) const {
    const Stage &stage = stages[place];
    MemoryParts parts;
    for (const auto [own, group] : llvm::zip(stage.parameters, replicas)) {
      const auto held = [&](Bytes size, Sharding level) {
        const bool whole =
            !shards(level) || (layout.pp > 1 && level != Sharding::Zero1);
        return size * framework.stateScale / (whole ? 1 : group.count);
      };
      parts.weights += held(own.all, Sharding::Zero3);
      parts.gradients += held(gradientsOf(own), Sharding::Zero2);
      // Without fusion, the narrow gradients are there before they are added.
      if (wide && !framework.fusedAccumulation && !shards(Sharding::Zero2))
        parts.gradients += held(own.trained, Sharding::Zero2);
      parts.optimizer += held(own.state, Sharding::Zero1);
    }
    parts.activations =
        stage.saved * double(pipeline.inFlight(place)) / double(layout.vp) +
        stage.working;
    // The layer in use and the next, and one layer's whole gradients.
    if (layout.pp == 1 && shards(Sharding::Zero2))
      parts.workspace = stage.gathered * (shards(Sharding::Zero3) ? 3 : 1);
    if (chip.capacity)
      parts.workspace += std::min(Bytes(framework.reserveGib * 1024 * mib),
                                  *chip.capacity / 4);
    return parts;
  }

  void addCommunication(const Spent &spent, TrainingResult &result) const {
    for (const LinkLevel &level : cluster.levels)
      result.byLevel.push_back({level.name});
    for (const auto [name, traffic, exposed] :
         llvm::zip_equal(axisNames, spent.traffic, spent.exposed)) {
      if (traffic.time == Seconds())
        continue;
      result.byAxis.push_back({name.str(), traffic.time, exposed});
      for (const auto [level, time] :
           llvm::zip(result.byLevel, traffic.byLevel)) {
        level.time += time;
        level.exposed += exposed * (time / traffic.time);
      }
    }
  }

  void addTrace(Seconds start, std::vector<Span> &trace) const {
    trace = pipeline.trace();
    for (const auto [place, stage] : llvm::enumerate(stages)) {
      const std::string track = "stage " + std::to_string(place);
      const Seconds data = stage.tail.exposed[unsigned(Axis::Data)];
      if (data > Seconds())
        trace.push_back(
            {track, "exposed data parallelism", "communication", start, data});
      trace.push_back(
          {track, "optimizer", "optimizer", start + data, stage.tail.compute});
    }
  }

  /// The parts of the step are those of its busiest stage.
  TrainingResult summarise(std::vector<Span> *trace) const {
    TrainingResult result;
    Spent busiest;
    Seconds tail;
    Seconds busy;
    for (const auto [place, stage] : llvm::enumerate(stages)) {
      Spent whole = stage.tail;
      for (const Spent &pass : stage.passes)
        whole.add(pass, double(pipeline.microBatches));
      tail = std::max(tail, stage.tail.time());
      busy += whole.compute;
      result.energy += whole.energy;
      result.stages.push_back({stage.layers, memoryOf(int64_t(place))});
      if (whole.time() > busiest.time())
        busiest = std::move(whole);
    }
    const Seconds passes = pipeline.time();
    result.compute = busiest.compute;
    if (layout.pp > 1)
      result.bubble = std::max(Seconds(), passes + tail - busiest.time());
    if (job.stragglerSpread > 0 && layout.devices() > 1)
      result.stragglers = result.compute *
                          std::expm1(job.stragglerSpread *
                                     expectedLargest(double(layout.devices())));
    result.step = busiest.time() + result.bubble + result.stragglers;
    result.energy += chip.idlePower * (result.step * double(layout.pp) - busy);
    result.energy = result.energy * double(layout.dp * layout.tp * layout.cp);
    addCommunication(busiest, result);
    if (trace)
      addTrace(passes, *trace);
    return result;
  }

  const MicroBatch &batch;
  const TrainingJob &job;
  const Layout &layout;
  const Chip &chip;
  const Cluster &cluster;
  const Framework &framework;
  Pipeline pipeline;
  std::vector<Stage> stages;
  /// Whether gradients are f32.
  const bool wide;
  /// For each axis, how much of what could hide behind compute does.
  std::array<double, axes> hiding{};
  /// As `RoundCost::parameters`.
  std::array<Replicas, 2> replicas;
  std::map<std::pair<int64_t, Bytes>, Traffic> sends;
};
} // namespace

Expected<TrainingResult> composeStep(const MicroBatch &batch,
                                     const TrainingJob &job, const Chip &chip,
                                     const Cluster &cluster,
                                     const Framework &framework,
                                     std::vector<Span> *trace) {
  return Composer(batch, job, chip, cluster, framework).compose(trace);
}

Expected<TrainingResult> boundStep(const MicroBatch &batch,
                                   const TrainingJob &job, const Chip &chip,
                                   const Cluster &cluster,
                                   const Framework &framework) {
  return Composer(batch, job, chip, cluster, framework).bound();
}

} // namespace perf::parallel
