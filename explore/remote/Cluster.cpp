// The other end of these messages is python/perfopt/_bridge.py.

#include "explore/remote/Remote.h"

#include "support/Inputs.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <cstring>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::explore {

namespace {
/// The Python package's bridge to Dask, as a child. It ends with its input, and
/// so with this process.
class Bridge {
public:
  explicit Bridge(std::function<bool()> shouldStop)
      : shouldStop(std::move(shouldStop)) {}
  Bridge(const Bridge &) = delete;
  ~Bridge();

  Error start();
  /// If the child has ended, the next `receive` says so.
  void send(json::Object message) const;
  /// None once the run should stop. A message that holds `error` is a failure.
  Expected<std::optional<json::Object>> receive();

private:
  Error ended(const llvm::Twine &how) const;

  std::function<bool()> shouldStop;
  std::string python, unread;
  pid_t child = 0;
  /// A socket, since a broken pipe would raise a signal.
  int channel = -1;
  bool hasAnswered = false;
};

class Cluster final : public Workers {
public:
  Cluster(const Sweep &sweep, const Evaluator &evaluator,
          ClusterOptions options)
      : sweep(sweep), evaluator(evaluator), options(std::move(options)),
        bridge(this->options.shouldStop) {}

  Error connect();
  Error run(ArrayRef<Point> batch, std::optional<ArrayRef<Score>> front,
            const Sink &sink) override;

private:
  const Sweep &sweep;
  const Evaluator &evaluator;
  ClusterOptions options;
  Bridge bridge;
};
} // namespace

Error Bridge::ended(const llvm::Twine &how) const {
  if (hasAnswered)
    return makeError({}, "the connection to Dask " + how +
                             "; run this again to go on from the store");
  return makeError(
      {},
      "--scheduler needs the Python package perfopt, and '" + python + "' " +
          how,
      {{{},
        "in perf-opt's source folder, run: pip install '.[dask]'; or set "
        "PERF_PYTHON to an interpreter that has the package"}});
}

Error Bridge::start() {
  const char *chosen = std::getenv("PERF_PYTHON");
  python = chosen && *chosen ? chosen : "python3";
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return ended(llvm::Twine("cannot be started: ") + std::strerror(errno));
  channel = ends[0];

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const llvm::scope_exit release([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
  });
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  // What Python's libraries print must not mix with a report.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  // Ctrl-C reaches the child too, but is for this process to act on.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  // -P keeps the working folder's files from being imported.
  const char *words[] = {python.c_str(), "-P", "-m", "perfopt._bridge",
                         nullptr};
  if (const int failure =
          posix_spawnp(&child, python.c_str(), &actions, &attributes,
                       const_cast<char **>(words), environ)) {
    child = 0;
    return ended(llvm::Twine("cannot be started: ") + std::strerror(failure));
  }
  return Error::success();
}

Bridge::~Bridge() {
  if (channel >= 0)
    close(channel);
  if (child == 0)
    return;
  // One that has connected gets five seconds to cancel its tasks.
  for (int tries = hasAnswered ? 250 : 0; tries > 0; --tries) {
    if (waitpid(child, nullptr, WNOHANG) != 0)
      return;
    usleep(20'000);
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

void Bridge::send(json::Object message) const {
  std::string line;
  llvm::raw_string_ostream(line) << json::Value(std::move(message)) << "\n";
  for (StringRef rest = line; !rest.empty();) {
    const ssize_t count =
        ::send(channel, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count >= 0)
      rest = rest.drop_front(count);
    else if (errno != EINTR)
      return;
  }
}

Expected<std::optional<json::Object>> Bridge::receive() {
  size_t end = 0;
  while ((end = unread.find('\n')) == std::string::npos) {
    if (shouldStop && shouldStop())
      return std::nullopt;
    pollfd input{channel, POLLIN, 0};
    if (poll(&input, 1, /*timeout=*/100) <= 0)
      continue;
    char chunk[1 << 14];
    const ssize_t count = read(channel, chunk, sizeof chunk);
    if (count > 0)
      unread.append(chunk, count);
    else if (count == 0 || errno != EINTR)
      return ended("ended without an answer");
  }
  std::optional<json::Value> value =
      llvm::expectedToOptional(json::parse(StringRef(unread).take_front(end)));
  unread.erase(0, end + 1);
  json::Object *message = value ? value->getAsObject() : nullptr;
  if (!message)
    return ended("gave an answer that cannot be read");
  hasAnswered = true;
  const std::optional<StringRef> error = message->getString("error");
  if (!error)
    return std::move(*message);
  std::vector<Note> notes;
  if (const std::optional<StringRef> note = message->getString("note"))
    notes.push_back({{}, note->str()});
  return makeError({}, *error, std::move(notes));
}

/// A path need not be UTF-8, as JSON's strings must.
static json::Array inHex(ArrayRef<std::string> texts) {
  json::Array result;
  for (const std::string &text : texts)
    result.push_back(llvm::toHex(text));
  return result;
}

Error Cluster::connect() {
  if (Error error = bridge.start())
    return error;
  bridge.send(json::Object{{"format", workerFormat},
                           {"version", options.version},
                           {"build", programIdentity()},
                           {"scheduler", json::fixUTF8(options.scheduler)},
                           {"arguments", inHex(options.arguments)}});
  return bridge.receive().takeError();
}

Error Cluster::run(ArrayRef<Point> batch, std::optional<ArrayRef<Score>> front,
                   const Sink &sink) {
  if (batch.empty() || (options.shouldStop && options.shouldStop()))
    return Error::success();
  // These come first, since they may read more files.
  std::vector<std::string> identities;
  for (const Point &point : batch)
    identities.push_back(identityDigest(evaluator, point));
  json::Object request{{"points", json::Array(batch)},
                       {"files", inHex(notedInputs())}};
  if (front)
    request["front"] = json::Array(*front);
  bridge.send(std::move(request));

  for (size_t left = batch.size(); left > 0; --left) {
    Expected<std::optional<json::Object>> reply = bridge.receive();
    if (!reply || !*reply)
      return reply.takeError();
    const size_t place = (*reply)->getInteger("place").value_or(-1);
    const json::Value *given = (*reply)->get("result");
    Result result;
    json::Path::Root root;
    if (place >= batch.size() || !given || !fromJSON(*given, result, root))
      return makeError({}, "a worker's answer cannot be read; install the "
                           "same build of perfopt on every machine");
    if ((*reply)->getString("identity") != StringRef(identities[place]))
      return makeError(
          {sweep.file},
          "a worker read other inputs than this machine for " +
              llvm::join(assignmentsOf(sweep, batch[place]), ", "),
          {{{},
            "a file may have changed during the run, or be named by an "
            "absolute path outside the sweep; 'host' is each machine's own "
            "CPU"}});
    if (Error error = sink(place, std::move(result)))
      return error;
  }
  return Error::success();
}

Expected<std::unique_ptr<Workers>> clusterWorkers(const Sweep &sweep,
                                                  const Evaluator &evaluator,
                                                  ClusterOptions options) {
  auto cluster =
      std::make_unique<Cluster>(sweep, evaluator, std::move(options));
  if (Error error = cluster->connect())
    return error;
  return cluster;
}

} // namespace perf::explore
