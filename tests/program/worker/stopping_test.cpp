// A run has ended, with all that it started, before the next one starts.
#include <csignal>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/program/worker/helpers.hpp"

namespace headway::test {
namespace {

/// Its first attempt needs a second to wind down, and prints more than a pipe holds as it does.
const std::string slow_to_stop = R"(echo "start $HEADWAY_ATTEMPT" >>notes
    [ ! -e started ] || exit 0
    trap 'seq 50000; sleep 1; echo "end $HEADWAY_ATTEMPT" >>notes; exit 1' TERM
    : >started; sleep 600)";

/// Winds down on one SIGTERM and gives up on a second. Its helper dies of one.
constexpr std::string_view careful_tool = R"(import signal, subprocess
def once(*_):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    open("asked", "w").close()
signal.signal(signal.SIGTERM, once)
helper = subprocess.run(["sh", "-c", ": >started; until [ -e asked ]; do sleep 0.02; done; sleep 0.3"])
print("winding down", flush=True)
open("notes", "w").write(f"helper {helper.returncode}")
exit(1))";

TEST_CASE("a stop reaches what has left the command's group, its session or its parent") {
  const std::string sleeper = "sh -c 'trap \"\" TERM; echo $$ >pid; : >started; exec sleep 600'";
  const std::string script =
      fmt::format(fmt::runtime(GENERATE("timeout 600 {}; :", "setsid {} & wait", "(setsid {} &); sleep 600",
                                        "set -m; {} & wait")),
                  sleeper);
  const server headway;
  const std::string id = headway.push({});
  const auto worker = headway.spawn({"work", "--grace", "100ms", "--", "bash", "-c", script});
  until_file(headway, "started");
  headway.run({"cancel", "--running", id});
  until_state(headway, id, "failed");
  CHECK(!still_runs(headway, "pid"));
}

TEST_CASE("a tool gets one SIGTERM, and its helpers and readers none, however a script calls it") {
  const server headway;
  write_file(headway.folder() / "tool.py", careful_tool);
  const std::string script =
      GENERATE("exec python3 tool.py",
               "python3 tool.py; :", "timeout 600 python3 tool.py; :", "python3 tool.py | tee log | cat",
               "trap : TERM; python3 tool.py; exit 1");
  write_file(headway.folder() / "apply", "#!/bin/sh\n" + script);
  permissions(headway.folder() / "apply", std::filesystem::perms::owner_all);
  headway.push({});
  const auto worker = headway.spawn({"work", "--grace", "1m", "--", "./apply"});
  until_file(headway, "started");
  worker->signal(SIGTERM);
  CHECK(worker->wait().out == "winding down\n");
  CHECK(file_of(headway, "notes") == "helper 0");
}

TEST_CASE(
    "a command that ends by itself keeps its daemons, also through the next run's stop, and nothing else") {
  const server headway;
  headway.push({.number = 1});
  const std::string second = headway.push({.number = 2});
  const auto worker = headway.spawn({"work", "--drain", "--", "bash", "-c", R"(
      [ $HEADWAY_NUMBER = 1 ] || { : >started; exec sleep 600; }
      setsid sh -c 'echo $$ >daemon; until [ -e go -o ! -e daemon ]; do sleep 0.02; done' >/dev/null 2>&1 &
      set -m; sleep 600 & echo $! >job
      until [ -s daemon ]; do sleep 0.01; done)"});
  until_file(headway, "started");
  headway.run({"cancel", "--running", second});
  worker->wait();
  CHECK(headway.state(second) == "failed");
  CHECK(still_runs(headway, "daemon"));
  CHECK(!still_runs(headway, "job"));
  let_go(headway);
}

TEST_CASE("a run ends before the next starts when its worker is frozen or killed") {
  const server headway{short_lease};
  const std::string id = headway.push({});
  const temp_folder scratch;
  const auto first =
      headway.spawn(work_on({"--grace", "5s"}, slow_to_stop), {.variables = {{"TMPDIR", scratch.path()}}});
  until_file(headway, "started");
  const auto second = headway.spawn(work_on({}, slow_to_stop));
  first->signal(GENERATE(SIGSTOP, SIGKILL));
  until_state(headway, id, "completed");
  CHECK(file_of(headway, "notes") == "start 1\nend 1\nstart 2\n");
  CHECK(is_empty(scratch.path()));
}

TEST_CASE("a run that is cut short frees its lineage when it has ended, and not only after its grace") {
  const bool cancel = GENERATE(false, true);
  const server headway{short_lease + (cancel ? "" : "max_runtime = '3s'")};
  const std::string old = headway.push({.head = "A", .second = 1});
  const auto worker = headway.spawn(work_on({"--grace", "10m", "--concurrency", "2"}, slow_to_stop));
  until_file(headway, "started");
  const std::string newer = headway.push({.head = "B", .second = 2});
  if (cancel) headway.run({"cancel", "--running", old});
  until_state(headway, newer, "completed");
  CHECK(file_of(headway, "notes") == "start 1\nend 1\nstart 1\n");
}

TEST_CASE("a worker that was frozen while it waited starts nothing that another has taken since") {
  const server headway{short_lease};
  const auto frozen = headway.spawn(work_on({"--grace", "0s"}, "echo $HEADWAY_NUMBER >>notes"));
  until_state(headway, headway.push({.number = 1}), "completed");
  until(
      [&] { return headway.get("/metrics").body.contains(R"(headway_waiting_claims{lane="webhooks"} 1)"); });
  frozen->signal(SIGSTOP);
  const std::string id = headway.push({.number = 2});
  until([&] { return headway.item(id).number("/attempts") == 1; });
  const auto other = headway.spawn({"work", "--", "true"});
  until_state(headway, id, "completed");
  frozen->signal(SIGCONT);
  until([&] { return frozen->err().contains("lost the lease"); });
  frozen->signal(SIGTERM);
  frozen->wait();
  CHECK(file_of(headway, "notes") == "1\n");
}

TEST_CASE("an outage within the lease stops nothing, and a longer one stops the run") {
  const bool brief = GENERATE(true, false);
  server headway{brief ? "[lanes.webhooks]\nlease = '10s'" : short_lease};
  const std::string id = headway.push({});
  const auto worker = headway.spawn(work_on(
      {}, fmt::format("[ ! -e stopped ] || exit 0; trap ': >stopped; exit 1' TERM; : >started; sleep {}",
                      brief ? 4 : 600)));
  until_file(headway, "started");
  headway.kill();
  if (brief)
    until([&] { return worker->err().contains("cannot report on"); });
  else
    until_file(headway, "stopped");
  headway.restart();
  until_state(headway, id, "completed");
  CHECK(exists(headway.folder() / "stopped") == !brief);
  CHECK(headway.item(id).number("/attempts") <= (brief ? 1 : 2));
}

TEST_CASE("when a keeper is killed its run is ended, and the next keeper removes its files") {
  const server headway{"[lanes.webhooks]\nretry_delay = '1ms'"};
  const std::string id = headway.push({});
  const temp_folder scratch;
  const auto worker = headway.spawn(
      work_on(
          {},
          "[ $HEADWAY_ATTEMPT = 1 ] || exit 0; trap '' TERM; sleep 600 & echo $! >pid; echo $PPID >keeper; "
          ": >started; wait"),
      {.variables = {{"TMPDIR", scratch.path()}}});
  until_file(headway, "started");
  kill(std::stoi(file_of(headway, "keeper")), SIGKILL);
  until_state(headway, id, "completed");
  CHECK(!still_runs(headway, "pid"));
  CHECK(is_empty(scratch.path()));
}

TEST_CASE("a worker's own fault costs no attempt: a drain ends, and any other worker pauses") {
  const server headway{"[lanes.webhooks]\nmax_attempts = 1"};
  const std::string id = headway.push({});
  const run_options broken{.variables = {{"TMPDIR", headway.folder() / "later"}}};
  const run_result drain = headway.run({"work", "--drain", "--", "true"}, broken);
  CHECK(drain.status == 1);
  CHECK_THAT(drain.err, Catch::Contains("headway: cannot make a file in") && Catch::Contains("TMPDIR"));

  write_file(headway.folder() / "dos.sh", "#!/bin/sh\r\n");
  permissions(headway.folder() / "dos.sh", std::filesystem::perms::owner_all);
  CHECK_THAT(headway.run({"work", "--drain", "--", "./dos.sh"}).err, Catch::Contains("Unix line endings"));

  const auto worker = headway.spawn({"work", "--", "true"}, broken);
  until([&] { return worker->err().contains("this worker cannot work"); });
  create_directory(headway.folder() / "later");
  until_state(headway, id, "completed");
}

}  // namespace
}  // namespace headway::test
