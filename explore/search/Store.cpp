#include "explore/search/Store.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <sqlite3.h>

#include <condition_variable>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

namespace fs = llvm::sys::fs;

namespace perf::explore {
namespace {

/// "PERF".
constexpr int applicationId = 0x50455246;
constexpr int patienceSeconds = 120;

constexpr const char *schema = R"(CREATE TABLE results (
  key TEXT PRIMARY KEY NOT NULL,
  point TEXT NOT NULL,
  status TEXT NOT NULL,
  result TEXT NOT NULL,
  sweep TEXT NOT NULL,
  program TEXT NOT NULL,
  finished TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
))";

constexpr const char *insertion = R"(
INSERT INTO results (key, point, status, result, sweep, program)
VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE
SET status = excluded.status, result = excluded.result, sweep = excluded.sweep,
    finished = CURRENT_TIMESTAMP
WHERE excluded.status IN ('evaluated', 'failed')
   OR results.status IN ('skipped', 'excluded'))";

/// While one lives, a write of this thread past the limit on a file's size
/// fails, and does not end the process.
class SizeLimitGuard {
public:
  SizeLimitGuard() {
    sigemptyset(&held);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &before);
  }
  ~SizeLimitGuard() {
    const timespec now{};
    sigtimedwait(&held, nullptr, &now);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  SizeLimitGuard(const SizeLimitGuard &) = delete;

  static bool tripped() {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGXFSZ) == 1;
  }

private:
  sigset_t held, before;
};

struct Fault {
  std::string message, remedy;
};
using Outcome = std::optional<Fault>;

Fault notAStore(llvm::StringRef what) {
  return {("this is " + what + ", so it was left as it is").str(),
          "name a new file, or a store that perf-explore made"};
}

Fault readOnly() {
  return {"cannot write the store: it is read-only, or its folder is",
          "copy it to a folder that you can write, and name the copy"};
}

llvm::Error toError(llvm::StringRef path, const Outcome &outcome) {
  if (!outcome)
    return llvm::Error::success();
  return makeError({path.str()}, outcome->message, {{{}, outcome->remedy}});
}

/// It keeps SQLite's rollback journal. A write-ahead log needs shared memory,
/// which machines that share a network file system do not have.
class Database {
public:
  using RowFn = llvm::function_ref<void(sqlite3_stmt *)>;

  Database() = default;
  Database(const Database &) = delete;
  ~Database() {
    for (const auto &[sql, statement] : statements)
      sqlite3_finalize(statement);
    sqlite3_close(handle);
  }

  Outcome open(const char *path) {
    if (const int code = sqlite3_open(path, &handle))
      return explain(code);
    sqlite3_busy_timeout(handle, patienceSeconds * 1000);
    return {};
  }

  Outcome run(const std::string &sql,
              llvm::ArrayRef<llvm::StringRef> parameters = {},
              RowFn onRow = {}) {
    sqlite3_stmt *&statement = statements[sql];
    if (!statement)
      if (const int code =
              sqlite3_prepare_v2(handle, sql.c_str(), -1, &statement, nullptr))
        return explain(code);
    for (const auto [place, text] : llvm::enumerate(parameters))
      sqlite3_bind_text(statement, place + 1, text.data(), text.size(),
                        SQLITE_STATIC);
    int code = sqlite3_step(statement);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement))
      if (onRow)
        onRow(statement);
    Outcome outcome = code == SQLITE_DONE ? Outcome() : explain(code);
    sqlite3_reset(statement);
    return outcome;
  }

  /// A writer takes its lock at the start: SQLite does not wait for one that a
  /// reader asks for later.
  Outcome transact(bool writes, llvm::function_ref<Outcome()> body) {
    const SizeLimitGuard guard;
    Outcome outcome = run(writes ? "BEGIN IMMEDIATE" : "BEGIN");
    if (!outcome)
      outcome = body();
    if (!outcome)
      outcome = run("COMMIT");
    if (!sqlite3_get_autocommit(handle))
      run("ROLLBACK");
    return outcome;
  }

private:
  Fault explain(int code) const {
    const std::string kept = "the results so far are kept: ";
    const std::string resume = ", then run the same command to go on";
    const int cause = sqlite3_system_errno(handle);
    if (SizeLimitGuard::tripped())
      return {"cannot write the store: it has reached the limit on a file's "
              "size",
              kept + "raise 'ulimit -f'" + resume};
    if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT)
      return {"cannot write the store: the disk is full",
              kept + "make room" + resume};
    switch (code) {
    case SQLITE_NOTADB:
      return notAStore("not a store");
    case SQLITE_READONLY:
      return readOnly();
    case SQLITE_CORRUPT:
      return {"the store is damaged",
              "name a new file, or rescue its rows with sqlite3's '.recover'"};
    case SQLITE_BUSY:
      return {"another program has kept the store locked for " +
                  std::to_string(patienceSeconds) + " s",
              kept + "end that program's transaction" + resume};
    default:
      return {std::string("cannot use the store: ") + sqlite3_errmsg(handle) +
                  (cause ? ": " + std::generic_category().message(cause) : ""),
              "mend that, or name a new file"};
    }
  }

  sqlite3 *handle = nullptr;
  std::map<std::string, sqlite3_stmt *> statements;
};

/// Fails unless the file is a store of this format, or has nothing in it.
Outcome checkFormat(Database &database, bool &empty) {
  int id = 0, format = 0, tables = 0;
  if (Outcome fault = database.run(
          "SELECT application_id, user_version, (SELECT count(*) FROM "
          "sqlite_master) FROM pragma_application_id, pragma_user_version",
          {}, [&](sqlite3_stmt *row) {
            id = sqlite3_column_int(row, 0);
            format = sqlite3_column_int(row, 1);
            tables = sqlite3_column_int(row, 2);
          }))
    return fault;
  empty = id == 0 && format == 0 && tables == 0;
  if (!empty && (id != applicationId || format < 1))
    return notAStore("another program's database");
  if (format > storeFormat)
    return Fault{"this store has format " + std::to_string(format) +
                     ", from a later version; this version reads format " +
                     std::to_string(storeFormat),
                 "use the later version, or name a new file"};
  return {};
}

Outcome create(Database &database) {
  // Another run may have been quicker.
  bool empty = false;
  Outcome outcome = checkFormat(database, empty);
  for (const std::string &sql :
       {"PRAGMA application_id = " + std::to_string(applicationId),
        "PRAGMA user_version = " + std::to_string(storeFormat),
        std::string(schema)})
    if (!outcome && empty)
      outcome = database.run(sql);
  return outcome;
}

Outcome openStore(Database &database, llvm::StringRef name) {
  // A path with a folder is never taken for a URI or for ":memory:".
  llvm::SmallString<128> path;
  if (fs::real_path(name, path)) {
    path = name;
    if (llvm::sys::path::is_relative(path))
      path.insert(path.begin(), {'.', '/'});
  }
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  if (!fs::is_directory(folder))
    return Fault{("cannot create the store: there is no folder '" +
                  llvm::sys::path::parent_path(name) + "'")
                     .str(),
                 "create it first"};
  fs::file_status status;
  const bool exists = !fs::status(path, status);
  if (fs::is_directory(status))
    return notAStore("a folder");
  // SQLite would write over a file of one byte.
  if (exists && (!fs::is_regular_file(status) || status.getSize() == 1))
    return notAStore("not a store");
  if (!fs::can_write(folder) || (exists && !fs::can_write(path)))
    return readOnly();

  if (Outcome fault = database.open(path.c_str()))
    return fault;
  bool empty = false;
  Outcome outcome =
      database.transact(false, [&] { return checkFormat(database, empty); });
  if (outcome || !empty)
    return outcome;
  return database.transact(true, [&] { return create(database); });
}

class SqliteStore : public Store {
public:
  SqliteStore(llvm::StringRef path, llvm::StringRef sweep,
              llvm::StringRef program)
      : path(path), sweep(sweep), program(program) {}

  ~SqliteStore() override {
    {
      const std::scoped_lock lock(mutex);
      closing = true;
    }
    changed.notify_all();
    writer.join();
  }

  llvm::Error connect() { return toError(path, openStore(database, path)); }

  llvm::Expected<std::vector<std::string>>
  find(llvm::ArrayRef<std::string> keys) override {
    if (llvm::Error error = flush())
      return error;
    const std::string query = "SELECT result FROM results WHERE key = ?";
    std::vector<std::string> results(keys.size());
    const Outcome outcome = database.transact(false, [&]() -> Outcome {
      for (size_t i = 0; i < keys.size(); ++i)
        if (Outcome fault = database.run(query, {keys[i]}, [&](auto *row) {
              results[i] = llvm::StringRef(
                  reinterpret_cast<const char *>(sqlite3_column_text(row, 0)));
            }))
          return fault;
      return {};
    });
    if (outcome)
      return toError(path, outcome);
    return results;
  }

  llvm::Error put(Row row) override {
    const std::scoped_lock lock(mutex);
    queue.push_back(std::move(row));
    ++unwritten;
    changed.notify_all();
    return toError(path, failure);
  }

  llvm::Error flush() override {
    std::unique_lock lock(mutex);
    flushing = true;
    changed.notify_all();
    changed.wait(lock, [&] { return failure || unwritten == 0; });
    flushing = false;
    return toError(path, failure);
  }

private:
  Outcome commit(llvm::ArrayRef<Row> rows) {
    const std::string sql = insertion;
    return database.transact(true, [&]() -> Outcome {
      for (const Row &row : rows)
        if (Outcome fault = database.run(sql, {row.key, row.point, row.status,
                                               row.result, sweep, program}))
          return fault;
      return {};
    });
  }

  void write() {
    using Clock = std::chrono::steady_clock;
    constexpr Clock::duration longestRest = std::chrono::milliseconds(20);
    std::unique_lock lock(mutex);
    while (!failure) {
      changed.wait(lock, [&] { return closing || !queue.empty(); });
      if (queue.empty())
        return;
      const std::vector<Row> rows = std::exchange(queue, {});
      lock.unlock();
      const Clock::time_point start = Clock::now();
      Outcome outcome = commit(rows);
      lock.lock();
      failure = std::move(outcome);
      unwritten -= rows.size();
      changed.notify_all();
      // Other runs and readers poll for the lock, so they need it to be free
      // for a fair part of the time.
      changed.wait_for(lock, std::min(Clock::now() - start, longestRest),
                       [&] { return closing || flushing; });
    }
  }

  const std::string path, sweep, program;
  /// The writer's while `unwritten` is not 0.
  Database database;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Row> queue;
  size_t unwritten = 0;
  bool flushing = false, closing = false;
  Outcome failure;
  std::thread writer{[this] { write(); }};
};

} // namespace

llvm::Expected<std::unique_ptr<Store>> Store::open(llvm::StringRef path,
                                                   llvm::StringRef sweep,
                                                   llvm::StringRef program) {
  auto store = std::make_unique<SqliteStore>(path, sweep, program);
  if (llvm::Error error = store->connect())
    return error;
  return store;
}

} // namespace perf::explore
