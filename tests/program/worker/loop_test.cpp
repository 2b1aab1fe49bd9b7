// Leases, staleness, stopping and restarts.
#include <csignal>

#include <catch2/catch.hpp>

#include "tests/program/worker/helpers.hpp"

namespace headway::test {

TEST_CASE("commands run side by side up to the concurrency, and no further") {
  const server headway;
  for (int number = 1; number <= 5; ++number) headway.push({.number = number});
  const auto worker =
      headway.spawn(work_on({"--drain", "--concurrency", "3"}, "printf x >>started; " + wait_for_go));
  until([&] { return file_of(headway, "started") == "xxx"; });
  CHECK(headway.get("/v1/lanes/webhooks").number("/depth/pending") == 2);
  let_go(headway);
  CHECK(worker->wait().status == 0);
  CHECK(headway.get("/v1/lanes/webhooks").number("/totals/completed") == 5);
}

TEST_CASE("a drain also takes what a finished item was holding back") {
  const server headway;
  for (int i = 0; i < 4; ++i) headway.post("/v1/lanes/webhooks/items", R"({"key": "one", "payload": 1})");
  CHECK(headway.run({"work", "--drain", "--concurrency", "4", "--", "cat"}).out == "1111");
}

TEST_CASE("heartbeats keep a lease for longer than its period") {
  const server headway{short_lease};
  const std::string id = headway.push({});
  headway.run({"work", "--drain", "--", "sleep", "4"});
  CHECK(headway.state(id) == "completed");
  CHECK(headway.item(id).number("/attempts") == 1);
}

TEST_CASE("a stale run is cancelled only when asked, and is superseded unless it succeeded") {
  const auto [flag, on_term, fate] =
      GENERATE(table<std::string, std::string, std::string>({{"--cancel-stale", "exit 1", "superseded"},
                                                             {"--cancel-stale", "exit 0", "completed"},
                                                             {"--drain", "exit 1", "completed"}}));
  const server headway;
  const std::string old = headway.push({.head = "A", .second = 1});
  const auto worker = headway.spawn(work_on(
      {flag}, "[ $HEADWAY_HEAD = A ] || exit 0; trap '" + on_term + "' TERM; : >started; " + wait_for_go));
  until_file(headway, "started");
  const std::string newer = headway.push({.head = "B", .second = 2});
  if (flag == "--drain") let_go(headway);
  until_state(headway, newer, "completed");
  CHECK(headway.state(old) == fate);
}

TEST_CASE("a cancelled run is released if nothing covers it by the time it has ended") {
  const server headway;
  const std::string old = headway.push({.head = "A", .second = 1});
  const auto worker = headway.spawn(work_on({"--cancel-stale", "--grace", "1m"},
                                            "[ ! -e go ] || exit 0; trap ': >cancelled; " + wait_for_go +
                                                "; exit 1' TERM; : >started; " + wait_for_signal));
  until_file(headway, "started");
  const std::string newer = headway.push({.head = "B", .second = 2});
  until_file(headway, "cancelled");
  REQUIRE(headway.post("/v1/items/" + newer + "/cancel").status == 200);
  let_go(headway);
  until_state(headway, old, "completed");
  CHECK(headway.item(old).number("/attempts") == 1);
}

TEST_CASE("a lost lease ends the command") {
  server headway{"[lanes.webhooks]\nlease = '1h'"};
  const std::string id = headway.push({});
  const auto worker = headway.spawn(work_on({"--drain"}, ": >started; exec sleep 600"));
  until_file(headway, "started");
  headway.kill();
  remove_all(headway.folder() / "data");
  headway.restart();
  CHECK_THAT(worker->wait().err, Catch::Contains("lost the lease on item " + id));
}

TEST_CASE("max_runtime ends the command, and costs an attempt") {
  const server headway{"[lanes.webhooks]\nlease = '3s'\nmax_runtime = '3s'\nmax_attempts = 1"};
  const std::string id = headway.push({});
  CHECK(headway.run({"work", "--drain", "--", "sleep", "600"}).status == 0);
  until_state(headway, id, "failed");
  headway.await_log("on item " + id + " has expired");
}

TEST_CASE("a stopped worker lets its command's children clean up, then releases the item") {
  const server headway;
  const std::string id = headway.push({});
  const auto worker = headway.spawn(work_on(
      {"--grace", "1m"},
      R"(sh -c 'trap "sleep 0.2; : >cleaned; exit" TERM; : >started; )" + wait_for_signal + "' & wait"));
  until_file(headway, "started");
  worker->signal(GENERATE(SIGTERM, SIGINT));
  CHECK(worker->wait().status == 0);
  CHECK(exists(headway.folder() / "cleaned"));
  CHECK(headway.state(id) == "pending");
  CHECK(headway.item(id).number("/attempts") == 0);
}

TEST_CASE("a killed worker's command is told to end") {
  const server headway;
  headway.push({});
  const auto worker = headway.spawn(work_on({}, "echo $$ >pid; : >started; exec sleep 600"));
  until_file(headway, "started");
  worker->signal(SIGKILL);
  until([&] { return !still_runs(headway, "pid"); });
  CHECK(worker->wait().status == 128 + SIGKILL);
}

TEST_CASE("a report is repeated through a crash of the server, and the work is not") {
  server headway;
  const std::string id = headway.push({});
  const auto worker = headway.spawn(work_on({}, "printf x >>started; " + wait_for_go));
  until_file(headway, "started");
  headway.kill();
  let_go(headway);
  until([&] { return worker->err().contains("cannot report on item " + id); });
  headway.restart();
  until_state(headway, id, "completed");
  CHECK(file_of(headway, "started") == "x");
  until_state(headway, headway.push({.number = 8}), "completed");
}

TEST_CASE("a worker waits for a server that is away, but a drain gives up") {
  server headway;
  headway.kill();
  const auto worker = headway.spawn({"work", "--", "true"});
  const auto drain = headway.run({"work", "--drain", "--", "true"});
  CHECK(drain.status == 1);
  CHECK_THAT(drain.err, Catch::Contains("headway serve"));
  headway.restart();
  until_state(headway, headway.push({}), "completed");
  headway.kill();
  worker->signal(SIGTERM);
  CHECK(worker->wait().status == 0);
}

TEST_CASE("a worker ends when its claims are refused for good") {
  const server headway;
  const auto done = headway.run({"work", "--lane", "no/such", "--", "true"});
  CHECK(done.status == 1);
  CHECK_THAT(done.err, Catch::Matches("[^]*headway: .*no/such.*\n"));
}

TEST_CASE("a server that is stopped releases what its own command was running") {
  server headway{R"([lanes.webhooks]
                    command = ["sh", "-c", ": >started; sleep 600"])"};
  const std::string id = headway.push({});
  until_file(headway, "started");
  CHECK(headway.stop() == 0);
  headway.restart({});
  CHECK(headway.state(id) == "pending");
  CHECK(headway.item(id).number("/attempts") == 0);
}

TEST_CASE("a drain says that a lane is paused, and a worker that an item has no attempts left") {
  const server headway{"[lanes.webhooks]\nmax_attempts = 1"};
  const std::string id = headway.push({});
  headway.post("/v1/lanes/webhooks/pause");
  CHECK_THAT(headway.run({"work", "--drain", "--", "false"}).err, Catch::Contains("lane webhooks is paused"));
  headway.post("/v1/lanes/webhooks/resume");
  CHECK_THAT(headway.run({"work", "--drain", "--", "false"}).err,
             Catch::Contains("item " + id + " has failed for good") && !Catch::Contains("paused"));
}

}  // namespace headway::test
