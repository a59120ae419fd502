#include "formats/torch/Trace.h"

#include "formats/Json.h"
#include "formats/torch/Events.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <set>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::torch {

static constexpr double microsecond = 1e-6;
/// Calls nest no deeper than this.
static constexpr size_t maxDepth = 500;

namespace {
/// An event with a duration. Its times are the profiler's, in microseconds.
struct Event {
  enum Kind : uint8_t { Operator, Launch, Device, Step };
  Kind kind = Operator;
  std::string name;
  unsigned line = 0;
  double start = 0, duration = 0;
  int64_t process = 0, thread = 0, correlation = -1, externalId = -1;
  std::optional<std::vector<Argument>> arguments;
  int64_t blocks = 0;
};
} // namespace

static Error refuse(const SourceFile &file, const llvm::Twine &why) {
  return makeError(
      {file.path}, why,
      {{{},
        "record it as: with torch.profiler.profile(record_shapes=True) as p: "
        "step(); torch.cuda.synchronize()"},
       {{}, "and then save it with: p.export_chrome_trace(\"trace.json\")"}});
}

bool isTrace(const SourceFile &file) {
  const StringRef head = file.contents.take_front(1U << 20).ltrim();
  return head.starts_with("{")
             ? head.contains("\"traceEvents\"")
             : head.starts_with("[") && head.contains("\"ph\"");
}

static graph::Shape integersOf(const json::Value &value) {
  graph::Shape integers;
  if (const json::Array *array = value.getAsArray())
    for (const json::Value &item : *array)
      integers.push_back(item.getAsInteger().value_or(-1));
  return integers;
}

static std::optional<std::vector<Argument>>
argumentsOf(const json::Object &args) {
  const json::Array *dims = args.getArray("Input Dims");
  if (!dims)
    return std::nullopt;
  std::vector<Argument> arguments(dims->size());
  const auto column = [&](StringRef key) {
    static const json::Array none;
    const json::Array *values = args.getArray(key);
    return llvm::zip(arguments, values ? *values : none);
  };
  for (auto [argument, value] : column("Input type"))
    argument.type = value.getAsString().value_or("");
  for (auto [argument, value] : column("Concrete Inputs"))
    argument.value = value.getAsString().value_or("");
  for (auto [argument, value] : column("Input Strides"))
    argument.strides = integersOf(value);
  for (auto [argument, value] : column("Input Dims")) {
    if (argument.type == "TensorList" && value.getAsArray())
      for (const json::Value &shape : *value.getAsArray())
        argument.list.push_back(integersOf(shape));
    else
      argument.shape = integersOf(value);
    if (argument.strides.size() != argument.shape.size())
      argument.strides.clear();
  }
  return arguments;
}

static std::optional<Event> eventOf(const json::Object &object) {
  Event event{.name = object.getString("name").value_or("").str()};
  const std::string category = object.getString("cat").value_or("").lower();
  if (StringRef(event.name).starts_with("ProfilerStep#") &&
      category != "gpu_user_annotation")
    event.kind = Event::Step;
  else if (category == "cuda_runtime" || category == "cuda_driver")
    event.kind = Event::Launch;
  else if (category == "kernel" || category == "gpu_memcpy" ||
           category == "gpu_memset")
    event.kind = Event::Device;
  else if (category != "cpu_op")
    return std::nullopt;
  if (object.getString("ph") != "X")
    return std::nullopt;
  event.start = object.getNumber("ts").value_or(0);
  event.duration = std::max(0.0, object.getNumber("dur").value_or(0));
  event.process = object.getInteger("pid").value_or(0);
  event.thread = object.getInteger("tid").value_or(0);
  if (const json::Object *args = object.getObject("args")) {
    event.correlation = args->getInteger("correlation").value_or(-1);
    event.externalId = args->getInteger("External id").value_or(-1);
    event.arguments = argumentsOf(*args);
    if (const json::Value *grid = args->get("grid"))
      event.blocks = graph::Tensor{.shape = integersOf(*grid)}.elements();
  }
  return event;
}

/// Calls `visit` on each object under `key` that is not about Python's stack.
static Error
parseEach(const SourceFile &file, StringRef key,
          llvm::function_ref<Error(const json::Object &, unsigned)> visit) {
  return forEachObject(file, key, [&](StringRef text, unsigned line) -> Error {
    if (text.contains("\"python_function\""))
      return Error::success();
    Expected<json::Value> value =
        parseJson(text, file.path, line, "export the trace again");
    if (!value)
      return value.takeError();
    const json::Object *object = value->getAsObject();
    return object ? visit(*object, line) : Error::success();
  });
}

/// Keeps the host's events in the last step that has any operator, and names
/// it.
static std::string keepLastStep(std::vector<Event> &events) {
  std::set<double> starts;
  for (const Event &event : events)
    if (event.kind == Event::Operator)
      starts.insert(event.start);
  std::optional<Event> step;
  for (const Event &event : events)
    if (event.kind == Event::Step &&
        starts.lower_bound(event.start) !=
            starts.upper_bound(event.start + event.duration))
      step = event;
  if (!step)
    return "";
  llvm::erase_if(events, [&](const Event &event) {
    return event.kind != Event::Device &&
           (event.start < step->start ||
            event.start > step->start + step->duration);
  });
  return step->name;
}

/// Nests the calls of each thread by time, and gives each its activities.
static Error buildCalls(llvm::ArrayRef<Event> events, Trace &trace) {
  const double origin = llvm::find_if(events, [](const Event &event) {
                          return event.kind == Event::Operator;
                        })->start;
  const auto since = [&](double time) {
    return Seconds((time - origin) * microsecond);
  };
  struct Open {
    size_t call;
    double end;
  };
  std::map<std::pair<int64_t, int64_t>, std::vector<Open>> stacks;
  std::map<int64_t, size_t> byId;
  std::map<int64_t, std::pair<const Event *, std::optional<size_t>>> launches;
  for (const Event &event : events) {
    if (event.kind != Event::Operator && event.kind != Event::Launch)
      continue;
    std::vector<Open> &stack = stacks[{event.process, event.thread}];
    while (!stack.empty() && stack.back().end <= event.start)
      stack.pop_back();
    if (event.kind == Event::Launch) {
      if (StringRef(event.name).ends_with("Synchronize"))
        trace.waits.push_back(since(event.start));
      auto &[launch, caller] = launches[event.correlation];
      launch = &event;
      if (!stack.empty())
        caller = stack.back().call;
      else if (byId.contains(event.externalId) &&
               event.externalId != event.correlation)
        caller = byId[event.externalId];
      continue;
    }
    if (stack.size() == maxDepth)
      return makeError({trace.file, event.line},
                       "operators nest more than " + llvm::Twine(maxDepth) +
                           " deep here; record the trace again");
    const size_t call = trace.calls.size();
    (stack.empty() ? trace.roots : trace.calls[stack.back().call].children)
        .push_back(call);
    stack.push_back({call, event.start + event.duration});
    if (event.externalId >= 0)
      byId[event.externalId] = call;
    trace.calls.push_back({event.name, event.line, since(event.start),
                           Seconds(event.duration * microsecond),
                           event.arguments.value_or(std::vector<Argument>())});
    trace.length = std::max(trace.length, since(event.start + event.duration));
  }

  for (const Event &event : events) {
    const auto found = launches.find(event.correlation);
    if (event.kind != Event::Device || found == launches.end())
      continue;
    auto &[launch, caller] = found->second;
    // A replayed CUDA graph, or a kernel that Python launched, has no operator.
    if (!caller) {
      trace.roots.push_back(*(caller = trace.calls.size()));
      trace.calls.push_back({launch->name, launch->line, since(launch->start)});
    }
    trace.calls[*caller].activities.push_back(trace.activities.size());
    const StringRef name = event.name;
    trace.activities.push_back(
        {event.name, since(launch->start), since(event.start),
         Seconds(event.duration * microsecond), event.blocks,
         name.contains("HtoD") || name.contains("DtoH")});
    trace.length = std::max(trace.length, since(event.start + event.duration));
  }
  llvm::stable_sort(trace.roots, [&](size_t a, size_t b) {
    return trace.calls[a].start < trace.calls[b].start;
  });
  return Error::success();
}

Expected<Trace> parseTrace(const SourceFile &file) {
  if (!isTrace(file))
    return refuse(file, "this is not a trace of PyTorch's profiler");
  std::vector<Event> events;
  const auto addEvent = [&](const json::Object &object,
                            unsigned line) -> Error {
    std::optional<Event> event = eventOf(object);
    if (!event)
      return Error::success();
    if (!object.getNumber("ts") || !object.getNumber("dur"))
      return makeError({file.path, line},
                       "this event needs numbers for 'ts' and 'dur'; export "
                       "the trace again");
    event->line = line;
    events.push_back(std::move(*event));
    return Error::success();
  };
  if (Error error = parseEach(file, "traceEvents", addEvent))
    return error;
  llvm::stable_sort(events, [](const Event &a, const Event &b) {
    return std::tuple(a.start, -a.duration) < std::tuple(b.start, -b.duration);
  });

  Trace trace{.file = file.path, .step = keepLastStep(events)};
  std::set<int64_t> devices;
  bool hasOperators = false;
  bool hasShapes = false;
  for (const Event &event : events) {
    hasOperators |= event.kind == Event::Operator;
    hasShapes |= event.arguments.has_value();
    if (event.kind == Event::Device)
      devices.insert(event.process);
  }
  if (!hasOperators)
    return refuse(file, "the trace has no PyTorch operators; the profiler's "
                        "activities must include the CPU");
  if (!hasShapes)
    return refuse(file, "the trace has no shapes, since the profiler ran "
                        "without record_shapes=True");
  if (devices.size() > 1)
    return makeError({file.path}, "the trace has kernels of " +
                                      llvm::Twine(devices.size()) +
                                      " GPUs; record one in each process");
  if (Error error = buildCalls(events, trace))
    return error;
  const auto addDevice = [&](const json::Object &object, unsigned) -> Error {
    if (devices.contains(object.getInteger("id").value_or(-1))) {
      trace.device = object.getString("name").value_or("");
      trace.sms = object.getInteger("numSms").value_or(0);
      trace.memory = Bytes(object.getNumber("totalGlobalMem").value_or(0));
    }
    return Error::success();
  };
  if (Error error = parseEach(file, "deviceProperties", addDevice))
    return error;
  return trace;
}

} // namespace perf::torch
