// Headway's own workers start a `once` item once, let it finish, and start no command after a close.
#include <csignal>
#include <thread>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/program/worker/fake_bot.hpp"
#include "tests/program/worker/helpers.hpp"

namespace headway::test {
namespace {

const std::string apply_script = "echo start >>notes; " + wait_for_go + "; echo end >>notes";

std::string add_once(const server& headway) {
  return headway.post("/v1/lanes/webhooks/items", R"({"payload": 1, "once": true, "lock": "prod"})")
      .text("/id");
}

/// A second signal counts only once the first has had its echo.
void insist(const program& stopping) {
  std::this_thread::sleep_for(duration{100});
  stopping.signal(SIGTERM);
}

std::string comment_on(std::string_view state) {
  return fmt::format(
      R"({{"action": "created", "repository": {{"full_name": "acme/app"}}, "comment": {{"body": "apply"}},
                         "issue": {{"number": 7, "state": "{}", "pull_request": {{}}}}}})",
      state);
}

}  // namespace

TEST_CASE("a worker that is told to stop lets a once item finish, unless it is told twice") {
  const server headway;
  const std::string id = add_once(headway);
  const std::string next = add_once(headway);
  const auto worker = headway.spawn(work_on({"--grace", "10ms", "--concurrency", "2"}, apply_script));
  until([&] { return file_of(headway, "notes") == "start\n"; });
  worker->signal(SIGTERM);
  until([&] { return worker->err().contains("a second signal"); });
  CHECK(headway.run({"explain", next}).out.contains(fmt::format(R"(the lock "prod", which item {})", id)));
  CHECK(headway.get("/metrics").body.contains(R"(headway_locked_items{lane="webhooks"} 1)"));
  const bool twice = GENERATE(false, true);
  twice ? insist(*worker) : let_go(headway);
  CHECK(worker->wait().status == 0);
  CHECK(headway.state(id) == (twice ? "failed" : "completed"));
  CHECK(file_of(headway, "notes") == (twice ? "start\n" : "start\nend\n"));
  CHECK(headway.state(next) == "pending");
}

TEST_CASE("a server that is told to stop takes webhooks while its once item finishes") {
  server headway{fmt::format("[lanes.webhooks]\ngrace = '10ms'\ncommand = ['sh', '-c', '{}']", apply_script)};
  const std::string id = add_once(headway);
  until([&] { return file_of(headway, "notes") == "start\n"; });
  headway.process().signal(SIGTERM);
  headway.await_log("a second signal");
  CHECK(fetch(headway.hook_url(), {"GET", "/readyz"}).status == 200);
  CHECK(headway.state(headway.push({})) == "pending");
  const bool twice = GENERATE(false, true);
  twice ? insist(headway.process()) : let_go(headway);
  CHECK(headway.process().wait().status == 0);
  headway.restart({});
  CHECK(headway.state(id) == (twice ? "failed" : "completed"));
}

TEST_CASE("a command cannot have its once item start again") {
  const server headway{"[lanes.webhooks]\nretry_delay = '0s'"};
  const std::string id = add_once(headway);
  const std::string release =
      fmt::format(R"(echo '{{"id": "{}", "outcome": "release"}}' >$HEADWAY_RESULTS)", id);
  headway.run(work_on({"--drain", "--batch", "2"},
                      "echo start >>notes; " + (GENERATE(false, true) ? release : "exit 75")));
  CHECK(headway.state(id) == "failed");
  CHECK(file_of(headway, "notes") == "start\n");
}

TEST_CASE("a once item waits for a bot that is away, and is sent to it once whatever it answers") {
  const http::response answer =
      GENERATE(http::response{.status = 503}, http::response{.status = 400, .body = "bad signature"});
  fake_bot bot{[&](const http::request&) { return http::response{answer}; }};
  bot.go_down();
  const server headway{fmt::format(
      "[lanes.webhooks]\nretry_delay = '20ms'\nforward = {{ url = '{}', secret = 'bot-secret-0123456789' }}",
      bot.url())};
  const std::string id = add_once(headway);
  until([&] { return headway.item(id).text("/error").contains("away"); });
  bot.come_up();
  until_state(headway, id, "failed");
  CHECK(bot.posts().size() == 1);
}

TEST_CASE("a barrier on a closed pull request starts no command, and still reaches a bot") {
  const fake_bot bot;
  const server headway{fmt::format(R"([sources.github]
      secret = "env:GITHUB_WEBHOOK_SECRET"
      barriers = ["issue_comment"]
      lanes = ["webhooks", "bot"]
      [lanes.webhooks]
      [lanes.bot]
      forward.url = "{}")",
                                   bot.url())};
  const reply open = headway.hook(comment_on("open"), "issue_comment");
  const reply closed = headway.hook(comment_on("closed"), "issue_comment");
  CHECK(headway.run(work_on({"--drain"}, "echo $HEADWAY_ID $HEADWAY_UNSEEN")).out ==
        open.text("/id") + " true\n");
  CHECK(headway.state(closed.text("/id")) == "skipped");
  until_state(headway, closed.text("/items/1/id"), "completed");
}

TEST_CASE("with writers_only, a comment needs a writer although its repository is not public") {
  const bool writers_only = GENERATE(false, true);
  const server headway{fmt::format("[[lanes.webhooks.rules]]\nwriters_only = {}", writers_only)};
  const std::string id = headway.hook(comment_on("open"), "issue_comment").text("/id");
  headway.run({"work", "--drain", "--", "true"});
  CHECK(headway.state(id) == (writers_only ? "skipped" : "completed"));
}

TEST_CASE("a restore parks each once item that is unfinished, and frees its lock") {
  server headway;
  const std::array ids{add_once(headway), add_once(headway)};
  const std::string ordinary =
      headway.post("/v1/lanes/webhooks/items", R"({"payload": 1, "lock": "prod"})").text("/id");
  CHECK(headway.post("/v1/lanes/webhooks/claim", "{}").text("/items/0/id") == ids[0]);
  REQUIRE(headway.run({"backup", "--config", "headway.toml", "backup"}).status == 0);
  headway.stop();
  CHECK(headway.run({"restore", "--config", "headway.toml", "--replace", "backup"})
            .out.contains("Parked 2 items"));
  headway.restart();
  CHECK(headway.run(work_on({"--drain"}, "echo $HEADWAY_ID")).out == ordinary + '\n');
  for (const std::string& id : ids) CHECK(headway.run({"explain", id}).out.contains("Parked by a restore"));
  headway.run({"retry", ids[1]});
  CHECK(headway.run(work_on({"--drain"}, "echo $HEADWAY_ID")).out == ids[1] + '\n');
}

}  // namespace headway::test
