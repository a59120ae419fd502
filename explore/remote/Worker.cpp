#include "explore/remote/Remote.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

#include <iostream>
#include <poll.h>
#include <thread>
#include <unistd.h>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::explore {

std::string identityDigest(const Evaluator &evaluator, const Point &point) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(
                         evaluator.identity(point))),
                     /*LowerCase=*/true);
}

static json::Object describe(const Sweep &sweep, const Evaluator &evaluator,
                             StringRef version) {
  json::Array axes, goals;
  for (const Axis &axis : sweep.axes) {
    json::Array values;
    for (const YamlNode &value : axis.values)
      values.push_back(valueText(value));
    axes.push_back(
        json::Object{{"key", axis.key}, {"values", std::move(values)}});
  }
  for (const Goal &goal : sweep.goals)
    goals.push_back(
        json::Object{{"figure", goal.figure}, {"maximize", goal.maximize}});
  return json::Object{
      {"format", workerFormat},
      {"version", version},
      {"build", programIdentity()},
      {"identity", identityDigest(evaluator, Point(sweep.axes.size(), 0))},
      {"axes", std::move(axes)},
      {"goals", std::move(goals)}};
}

Expected<Request> readRequest(const Sweep &sweep, StringRef line) {
  Expected<json::Value> value = json::parse(line);
  if (!value)
    return value.takeError();
  Request request;
  std::vector<int64_t> places;
  json::Path::Root root("request");
  json::ObjectMapper keys(*value, root);
  if (!keys || !keys.map("point", places) ||
      !keys.map("front", request.front) ||
      !keys.mapOptional("design", request.design))
    return root.getError();
  if (places.size() != sweep.axes.size())
    return makeError({}, "a point needs one place for each of the " +
                             llvm::Twine(sweep.axes.size()) + " varied keys");
  for (const auto [axis, place] : llvm::zip(sweep.axes, places)) {
    if (place < 0 || uint64_t(place) >= axis.values.size())
      return makeError({}, "the places of '" + axis.key + "' run from 0 to " +
                               llvm::Twine(axis.values.size() - 1) +
                               ", found " + llvm::Twine(place));
    request.point.push_back(place);
  }
  if (request.front && llvm::any_of(*request.front, [&](const Score &score) {
        return score.size() != sweep.goals.size();
      }))
    return makeError({}, "a score of 'front' needs one number for each of "
                         "the " +
                             llvm::Twine(sweep.goals.size()) + " goals");
  return request;
}

static Result resultOf(const Sweep &sweep, const Evaluator &evaluator,
                       const Request &request) {
  if (!meetsConditions(sweep, request.point))
    return {Result::Excluded, {}, "it breaks a condition of the sweep"};
  Screen screen;
  if (request.front)
    screen = [&](const json::Object &bounds) {
      return isHopeless(sweep, bounds, *request.front);
    };
  return evaluator.evaluate(request.point, screen);
}

static Expected<json::Object>
answer(const Sweep &sweep, const Evaluator &evaluator, StringRef line) {
  Expected<Request> request = readRequest(sweep, line);
  if (!request)
    return request.takeError();
  if (request->design) {
    Expected<std::string> design = evaluator.design(request->point);
    if (!design)
      return design.takeError();
    return json::Object{{"design", std::move(*design)}};
  }
  const Result result = resultOf(sweep, evaluator, *request);
  json::Object reply{{"identity", identityDigest(evaluator, request->point)},
                     {"result", toJSON(result)},
                     {"score", nullptr},
                     {"unmet", json::Array()}};
  if (result.status != Result::Evaluated)
    return reply;
  if (Error error = checkFigureNames(sweep, result.figures))
    return error;
  reply["score"] = scoreOf(sweep, result.figures);
  reply["unmet"] = unmetRequirements(sweep, result.figures);
  return reply;
}

/// An evaluation may take minutes, and should not outlive whoever asked.
static void exitWithTheReader() {
  std::thread([] {
    // With no event asked for, only a closed or broken output is reported.
    pollfd output{STDOUT_FILENO, 0, 0};
    while (poll(&output, 1, -1) < 0)
      if (errno != EINTR)
        return;
    _exit(1);
  }).detach();
}

static Error writeLine(json::Object object) {
  llvm::raw_fd_ostream &os = llvm::outs();
  os << json::Value(std::move(object)) << "\n";
  os.flush();
  const std::error_code failure = os.error();
  os.clear_error();
  return failure ? makeError({}, "cannot write an answer: " + failure.message())
                 : Error::success();
}

Error serveWorker(const Sweep &sweep, const Evaluator &evaluator,
                  StringRef version) {
  exitWithTheReader();
  if (Error error = writeLine(describe(sweep, evaluator, version)))
    return error;
  for (std::string line; std::getline(std::cin, line);) {
    if (StringRef(line).trim().empty())
      continue;
    Expected<json::Object> reply = answer(sweep, evaluator, line);
    if (Error error = writeLine(
            reply ? std::move(*reply)
                  : json::Object{{"error", llvm::toString(reply.takeError())}}))
      return error;
  }
  return Error::success();
}

} // namespace perf::explore
