// Changing the settings of the real server.
#include <atomic>
#include <csignal>
#include <thread>

#include <catch2/catch.hpp>

#include "tests/http/api/requests.hpp"
#include "tests/program/worker/helpers.hpp"

namespace headway::test {
namespace {

using Catch::Contains;

std::string runs(const std::string& script, const std::string& more = "") {
  return fmt::format("[lanes.webhooks]\ncommand = ['sh', '-c', '{}']\n{}", script, more);
}

TEST_CASE("a reload names what has changed, and no secret") {
  server running{"[tokens.ci]\nsecret = 'first secret'"};
  running.rewrite(
      "max_body = '1KiB'\nmax_store = '1GiB'\n[tokens.ci]\nsecret = 'second secret'\n[lanes.webhooks]\nlease "
      "= '5s'");
  const run_result said = running.run({"reload", "--json"});
  CHECK(said.out ==
        R"({"changed":["lanes","max_body","tokens.ci.secret"],"needs_restart":["max_store"],"warnings":[]})"
        "\n");
  running.await_log("changed: lanes, max_body, tokens.ci.secret");
  CHECK_THAT(running.log(), !Contains("second secret"));

  const auto claim_with = [&](const std::string& secret) {
    return fetch(running.api_url(), {"POST", webhooks + "/claim", {{"Authorization", "Bearer " + secret}}})
        .status;
  };
  CHECK(claim_with("first secret") == 401);
  CHECK(claim_with("second secret") == 200);
  CHECK(running.hook(std::string(2000, ' ') + "{}").status == 413);
  CHECK(running.post("/v1/reload").text("/needs_restart") == R"(["max_store"])");
  CHECK(
      fetch(running.api_url(), {"POST", "/v1/reload", {{"Authorization", "Bearer second secret"}}}).status ==
      403);
}

TEST_CASE("a table that is added is named alone, also beside one whose name is longer") {
  server running{"[lanes.webhooks]"};
  running.rewrite("[lanes.webhooks]\n[lanes.plan]\nlease = '5s'\n[lanes.plan-prod]");
  CHECK(running.post("/v1/reload").text("/changed") == R"(["lanes.plan","lanes.plan-prod"])");
}

TEST_CASE("a secret's file is read again, on SIGUSR1 too") {
  server running;
  write_file(running.folder() / "secret", "other");
  running.rewrite("[sources.github]\nsecret = 'file:secret'");
  running.post("/v1/reload");
  CHECK(running.hook("{}").status == 401);
  write_file(running.folder() / "secret", hook_secret);
  running.process().signal(SIGUSR1);
  running.await_log("on SIGUSR1; changed: sources.github.secret");
  CHECK(running.hook("{}").status == 202);
}

TEST_CASE("a file that cannot be taken whole changes nothing") {
  server running;
  running.push({});
  running.rewrite("max_body = '1B'\n[lanes.added]\n" + GENERATE(as<std::string>{}, "command = ['./missing']",
                                                                "[lanes.webhooks]\nkind = 'publication'",
                                                                "= ="));
  CHECK(running.post("/v1/reload").text("/code") == "invalid_request");
  CHECK(running.get("/v1/lanes/added").status == 404);
  running.push({"B", 2});
}

TEST_CASE("a running command goes on, counts against the new one's concurrency, and outlasts its lane") {
  server running{runs("echo old >> runs; " + wait_for_go)};
  const std::string first = running.push({.number = 1});
  until_file(running, "runs");
  running.rewrite("[lanes.other]");
  REQUIRE(running.post("/v1/reload").status == 200);
  running.rewrite(runs("test -e go && echo new >> runs"));
  REQUIRE(running.post("/v1/reload").status == 200);
  const std::string second = running.push({.number = 2});
  let_go(running);
  until_state(running, second, "completed");
  CHECK(running.state(first) == "completed");
  CHECK(running.item(second).number("/attempts") == 1);
  CHECK(file_of(running, "runs") == "old\nnew\n");
}

TEST_CASE("an idle worker takes its next item with the new command") {
  server running{runs("echo old >> runs")};
  until(
      [&] { return running.get("/metrics").body.contains(R"(headway_waiting_claims{lane="webhooks"} 1)"); });
  running.rewrite(runs("echo new >> runs"));
  running.post("/v1/reload");
  until_state(running, running.push({}), "completed");
  CHECK(file_of(running, "runs") == "new\n");
}

TEST_CASE("no webhook is refused or left undone while the settings change") {
  server running{runs("true")};
  std::atomic<int> accepted = 0;
  std::atomic<int> refused = 0;
  {
    const std::jthread sender{[&](const std::stop_token& stop) {
      for (int number = 1; !stop.stop_requested() && number < 200; ++number)
        ++(running.hook(pull_request{.number = number}.json()).status == 202 ? accepted : refused);
    }};
    for (int n = 1; n <= 20; ++n) {
      running.rewrite(runs("true", fmt::format("concurrency = {0}\nmax_running = {0}\n[lanes.extra{0}]", n)));
      REQUIRE(running.post("/v1/reload").status == 200);
    }
  }
  CHECK(refused == 0);
  until([&] { return running.get(webhooks).number("/totals/completed") == accepted; });
  CHECK(running.get(webhooks).number("/totals/retried") == 0);
  CHECK(running.stop() == 0);
}

TEST_CASE("the items of a lane that has gone are shown, and can be moved or cancelled") {
  server running;
  const std::string first = running.push({"A", 1, "labeled"});
  const std::string second = running.push({"A", 2, "unlabeled"});
  const std::string unwanted = running.push({.number = 8});
  CHECK(running.run({"move", "webhooks", "webhooks"}).status == 1);
  const std::string renamed = "[lanes.plans]\n[sources.github]\nlane = 'plans'";
  running.rewrite(renamed);
  if (GENERATE(false, true))
    running.restart();
  else
    running.post("/v1/reload");

  CHECK_THAT(running.run({"status"}).out, Contains("nothing runs its 3 waiting items"));
  CHECK_THAT(running.run({"explain", "acme/app#7"}).out, Contains("no longer configured"));
  CHECK_THAT(running.get("/metrics").body, Contains(R"(headway_stranded_items{lane="webhooks"} 3)"));
  CHECK(running.post(webhooks + "/claim").status == 404);
  CHECK(running.run({"cancel", unwanted}).status == 0);
  CHECK(running.run({"move", "webhooks", "plans"}).out == "Moved 2 items to lane plans.\n");
  CHECK(drain(running, "/v1/lanes/plans") == std::vector{first, second});
  CHECK(running.item(unwanted).text("/lane") == "plans");
  CHECK(running.item(first).text("/history/1/note") == "from lane webhooks");
  CHECK(running.get("/v1/items/" + first + "/body").body == pull_request{"A", 1, "labeled"}.json());
}

TEST_CASE("explain says when the server was down, until a later push has come") {
  server running;
  running.push({"A", 1});
  running.stop();
  running.restart();
  CHECK_THAT(running.run({"explain", "acme/app#7"}).out, Contains("The server was down"));
  CHECK_THAT(running.run({"explain", "acme/app#8"}).err, Contains("The server was down"));
  running.push({"B", 2});
  CHECK_THAT(running.run({"explain", "acme/app#7"}).out, !Contains("was down"));
}

}  // namespace

}  // namespace headway::test
