#include "tests/support/postgres.hpp"

#include <csignal>
#include <random>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

#include "store/base/text.hpp"
#include "tests/support/paths.hpp"

namespace headway::test {
namespace {

namespace fs = std::filesystem;

std::string postgres_program(std::string_view name) {
  static const fs::path folder = [] {
    std::string said = program{{"pg_config", "--bindir"}}.wait().out;
    said.erase(said.find_last_not_of('\n') + 1);
    if (fs::exists(fs::path{said} / "initdb")) return fs::path{said};
    std::error_code none;
    for (const auto& version : fs::directory_iterator{"/usr/lib/postgresql", none})
      if (fs::exists(version.path() / "bin/initdb")) return version.path() / "bin";
    throw std::runtime_error{"these tests need PostgreSQL. On Debian 12: sudo apt-get install postgresql"};
  }();
  return folder / name;
}

/// PostgreSQL refuses to run as root. Changing the user would also clear the signal that ends an orphan.
std::vector<std::string> unprivileged(std::vector<std::string> argv) {
  if (::geteuid() == 0)
    argv.insert(argv.begin(),
                {"setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups", "--pdeathsig=QUIT"});
  return argv;
}

std::string output_of(std::vector<std::string> argv, const run_options& options = {}) {
  const run_result ended = program{std::move(argv), options}.wait(3 * patience);
  if (ended.status != 0) throw std::runtime_error{ended.err};
  return ended.out;
}

/// Puts a new cluster in the folder, as `data`. That takes `initdb` over a second, so the build folder keeps
/// a copy for as long as `initdb` stays the same.
void make_cluster(const fs::path& folder) {
  const std::string initdb = postgres_program("initdb");
  const std::string kept =
      in_build(fmt::format("cluster{}", fs::last_write_time(initdb).time_since_epoch().count()));
  write_file(folder / "password", database_password);
  if (::geteuid() == 0) output_of({"chown", "-R", "postgres:", folder});
  if (fs::exists(kept)) {
    output_of({"cp", "-a", kept, folder / "data"});
    return;
  }
  // SCRAM would take longer than all the rest of a connection.
  output_of(unprivileged({initdb, "--pgdata=data", "--username=postgres", "--auth=md5", "--pwfile=password",
                          "--encoding=UTF8", "--locale=C", "--wal-segsize=1", "--no-sync"}),
            {.folder = folder});
  const std::string partial = kept + '.' + random_hex(8);
  output_of({"cp", "-a", folder / "data", partial});
  std::error_code another_test_was_first;
  fs::rename(partial, kept, another_test_was_first);
  fs::remove_all(partial);
}

}  // namespace

postgres::postgres() {
  make_cluster(folder_.path());

  // Below the ports that the system hands out, so that nothing takes it during a restart.
  std::random_device random;
  for (int tries = 0; tries < 10 && !process_; ++tries) {
    port_ = std::uniform_int_distribution{15'000, 30'000}(random);
    if (!try_start() && tries < 9) process_.reset();
  }
  if (!process_->running()) throw std::runtime_error{"PostgreSQL did not start:\n" + process_->err()};
  sql(url_of("postgres", "postgres"),
      fmt::format("create role headway login password '{}'", database_password));
}

postgres::~postgres() {
  thaw();
  try {
    stop();
  } catch (const std::exception&) {
    process_.reset();
  }
}

std::string postgres::url_of(std::string_view user, std::string_view database) const {
  return fmt::format("postgresql://{}:{}@127.0.0.1:{}/{}", user, database_password, port_, database);
}

std::string postgres::new_database(std::string_view options) {
  const std::string name = fmt::format("test_{}", ++databases_);
  sql(url_of("postgres", "postgres"),
      fmt::format("create database {} owner headway strategy file_copy {}", name, options));
  return url_of("headway", name);
}

bool postgres::try_start() {
  // No test stops the machine, so what the kernel has been given is as good as synced.
  process_ = std::make_unique<program>(
      unprivileged({postgres_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p",
                    std::to_string(port_), "--unix-socket-directories=", "--fsync=off",
                    "--shared-buffers=32MB"}),
      run_options{.folder = folder_.path()});
  until([&] { return !process_->running() || process_->err().contains("ready to accept connections"); });
  return process_->running();
}

void postgres::start() {
  if (!try_start()) throw std::runtime_error{"PostgreSQL did not start:\n" + process_->err()};
}

void postgres::stop() {
  process_->signal(SIGQUIT);
  process_->wait();
}

void postgres::freeze() {
  process_->signal(SIGSTOP);
  frozen_ = {process_->id()};
  std::istringstream children{output_of({"pgrep", "--parent", std::to_string(process_->id())})};
  for (pid_t child = 0; children >> child;) frozen_.push_back(child);
  for (const pid_t each : frozen_) ::kill(each, SIGSTOP);
}

void postgres::thaw() {
  for (const pid_t each : std::exchange(frozen_, {})) ::kill(each, SIGCONT);
}

postgres& shared_postgres() {
  static postgres instance;
  return instance;
}

std::string sql(const std::string& url, const std::string& statement) {
  std::string printed = output_of({postgres_program("psql"), "--no-psqlrc", "--no-align", "--tuples-only",
                                   "--quiet", "--command", statement, url},
                                  {.variables = {{"PGCLIENTENCODING", "UTF8"}, {"PGTZ", "UTC"}}});
  if (printed.ends_with('\n')) printed.pop_back();
  return printed;
}

std::string chosen_store() {
  const std::string choice = worker::current_environment()["HEADWAY_TEST_STORE"];
  if (choice.empty() || choice == "lmdb") return {};
  if (choice != "postgres") throw std::runtime_error{"HEADWAY_TEST_STORE must be lmdb or postgres"};
  return shared_postgres().new_database();
}

}  // namespace headway::test
