// One fault at a time.
#include <csignal>
#include <future>

#include <catch2/catch.hpp>

#include "tests/system/cluster/nodes.hpp"

namespace headway::test {
namespace {

const std::string claim_path = "/v1/lanes/webhooks/claim";

std::string lease_path(const reply& claimed, const std::string& action) {
  return "/v1/lanes/webhooks/leases/" + claimed.text("/lease") + "/" + action;
}

reply publish_revision(const server& to, int revision) {
  return to.post("/v1/lanes/publications/publications",
                 R"({"repository": "acme/app", "number": 7, "claim_generation": 1, "payload": {},
                     "lease_revision": )" +
                     std::to_string(revision) + "}");
}

}  // namespace

TEST_CASE("after a kill a standby holds requests, and goes on with all that was known") {
  nodes pair{2};
  server& first = pair.with_role("active");
  const server& second = pair.with_role("standby");
  first.push({.head = "done", .second = 5, .number = 1});
  first.post(lease_path(first.post(claim_path), "finish"), R"({"outcome": "completed"})");
  const std::string leased = first.push({.number = 2});
  const reply claimed = first.post(claim_path);
  publish_revision(first, 9);
  first.post("/v1/lanes/publications/pause");
  first.kill();

  const std::string late = second.push({.head = "late", .second = 4, .number = 1});
  CHECK(readiness(second).text("/role") == "active");
  CHECK(second.post(claim_path).text("/items") == "[]");
  CHECK(second.state(late) == "superseded");
  CHECK(second.post(lease_path(claimed, "heartbeat")).status == 200);
  CHECK(second.post(lease_path(claimed, "finish"), R"({"outcome": "completed"})").text("/results/0/id") ==
        leased);
  CHECK(publish_revision(second, 8).text("/status") == "superseded");
  CHECK(second.get("/v1/lanes/publications").text("/paused") == "true");
  CHECK(second.get("/v1/lanes/webhooks").number("/totals/completed") == 2);
}

TEST_CASE("a once item runs on through its node's loss of the lead, and keeps its lock") {
  nodes pair{2, shared_postgres(), R"([lanes.webhooks]
      concurrency = 2
      grace = "10ms"
      command = ["sh", "-c", "touch started; until [ -e go ]; do sleep 0.02; done"])"};
  const server& first = pair.with_role("active");
  const server& second = pair.with_role("standby");
  const auto add = [&] {
    return first.post("/v1/lanes/webhooks/items", R"({"payload": 1, "once": true, "lock": "prod"})")
        .text("/id");
  };
  const std::string running = add();
  const std::string waiting = add();
  until([&] { return exists(first.folder() / "started"); });
  first.process().signal(SIGSTOP);
  until([&] { return readiness(second).text("/role") == "active"; });
  first.process().signal(SIGCONT);
  first.await_log("since it starts at most once");
  CHECK(second.state(waiting) == "pending");
  for (const server& each : pair.all) write_file(each.folder() / "go", "");
  until([&] { return second.state(waiting) == "completed"; });
  CHECK(second.state(running) == "completed");
}

TEST_CASE("a frozen node is replaced, and answers nothing from memory when it thaws") {
  nodes pair{2};
  server& frozen = pair.with_role("active");
  const server& other = pair.with_role("standby");
  frozen.push({});
  const reply claimed = frozen.post(claim_path);
  frozen.process().signal(SIGSTOP);

  // Its sender is not told which, but this one must not be repeated: the frozen node might have stored it.
  auto once = std::async(std::launch::async,
                         [&] { return other.post("/v1/lanes/webhooks/items", R"({"payload": 1})"); });
  auto stale = std::async(std::launch::async, [&] { return frozen.post(lease_path(claimed, "heartbeat")); });
  CHECK(other.hook(pull_request{.number = 8}.json()).text("/status") == "queued");
  CHECK_THAT(once.get().text("/detail"), Catch::Contains("may or may not"));
  CHECK(other.post(lease_path(claimed, "finish"), R"({"outcome": "completed"})").status == 200);
  frozen.process().signal(SIGCONT);

  CHECK(stale.get().text("/code") == "lease_lost");
  until([&] { return readiness(frozen).text("/role") == "standby"; });
  CHECK(frozen.get("/v1/lanes/webhooks").number("/totals/queued") == 2);

  // The standby's webhook, which it sent on, came to the frozen node first. Its sender saw no refusal.
  CHECK_THAT(frozen.log(), !Catch::Contains("refused"));
  CHECK(frozen.stop() == 0);
}

TEST_CASE("a node that has lost the lead and won it again counts no refusal, and stops when it is told to") {
  nodes pair{2, shared_postgres(), "[lanes.webhooks]\ncommand = ['true']"};
  server& first = pair.with_role("active");
  server& second = pair.with_role("standby");
  first.process().signal(SIGSTOP);
  const std::string id = second.push({});
  first.process().signal(SIGCONT);
  until([&] { return first.state(id) == "completed"; });
  CHECK(second.stop() == 0);
  CHECK(&pair.with_role("active") == &first);
  CHECK_THAT(first.get("/metrics").body, !Catch::Matches(R"([^]*code="unavailable"\} [1-9][^]*)"));
  CHECK(first.stop() == 0);
  CHECK_THAT(first.log() + second.log(), !Catch::Contains("refused"));
}

TEST_CASE("a rolling restart refuses no request, not even one that cannot be repeated") {
  nodes pair{2};
  int accepted = 0;
  for (int round = 0; round < 2; ++round) {
    server& leaving = pair.with_role("active");
    const server& staying = pair.with_role("standby");
    auto stopped = std::async(std::launch::async, [&] { return leaving.stop(); });
    do {
      REQUIRE(staying.post("/v1/lanes/webhooks/items", R"({"payload": 1})").status == 202);
      ++accepted;
    } while (stopped.wait_for(duration{}) != std::future_status::ready);
    CHECK(stopped.get() == 0);
    leaving.restart();
  }
  CHECK(pair.all.front().get("/v1/lanes/webhooks").number("/totals/queued") == accepted);
}

TEST_CASE("while the database is away the answer is 503, and the node recovers by itself") {
  postgres database;
  nodes alone{1, database};
  server& node = alone.all.front();
  const std::string before = node.push({.number = 1});
  const bool frozen = GENERATE(false, true);
  CAPTURE(frozen);
  frozen ? database.freeze() : database.stop();

  const reply refused = node.hook(pull_request{.number = 2}.json());
  CHECK(refused.status == 503);
  CHECK(http::find_header(refused.headers, "Retry-After"));
  CHECK(node.post(claim_path).status == 503);
  CHECK(readiness(node).status == 503);
  CHECK(fetch(node.hook_url(), {"GET", "/healthz"}).status == 200);
  CHECK_THAT(node.get("/metrics").body, Catch::Contains("headway_node_role{role=\"detached\"} 1"));
  if (!frozen) node.restart();

  frozen ? database.thaw() : database.start();
  CHECK(alone.with_role("active").state(before) == "pending");
  node.push({.number = 3});
  // The refused delivery may have been committed all the same. Memory and store must agree on that.
  CHECK(node.get("/v1/lanes/webhooks").text("/depth/pending") ==
        sql(alone.url, "select count(*) from headway.items"));
  CHECK_THAT(node.log(), !Catch::Contains(std::string{database_password}));
}

TEST_CASE("when a commit's result is unknown the node loads the store again") {
  nodes alone{1};
  const server& node = alone.all.front();
  const std::string first = node.push({.number = 1});
  sql(alone.url,
      "select pg_terminate_backend(pid, 10000) from pg_stat_activity"
      " where datname = current_database() and application_name like 'headway epoch %'");
  node.push({.number = 2});
  node.await_log("a commit's result is unknown");
  CHECK(node.get("/v1/nodes").number("/epoch") > 1);
  CHECK(node.post(claim_path).text("/items/0/id") == first);
}

}  // namespace headway::test
