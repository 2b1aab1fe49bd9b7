// The real program, against the stand-in.
#include <set>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "http/base/crypto.hpp"
#include "store/base/text.hpp"
#include "tests/http/api/requests.hpp"
#include "tests/http/recovery/stand_in.hpp"

namespace headway::test {
namespace {

std::string with_api(const github_stand_in& github, std::string_view source, std::string_view api = "") {
  return fmt::format(
      "[sources.github]\nsecret = '{}'\n{}\n[sources.github.api]\nurl = '{}'\n{}{}\n", hook_secret, source,
      github.url(), api.contains("app_id") ? "" : fmt::format("token = '{}'\n", github_stand_in::token), api);
}

constexpr std::string_view reconciling =
    "head_reconciler = { repositories = ['acme/app'], interval = '10ms', lookback = '9999d' }";

/// Returns once a whole pass has begun and ended.
void await_pass(const github_stand_in& github) {
  const std::size_t before = github.asked("/pulls?").size();
  until([&] { return github.asked("/pulls?").size() >= before + 2; });
}

reply next_claim(const server& running) {
  return running.post("/v1/lanes/webhooks/claim", R"({"wait_ms":20000})");
}

void report(const server& running, const reply& claim, std::string_view outcome) {
  REQUIRE(running
              .post("/v1/lanes/webhooks/leases/" + claim.text("/lease") + "/finish",
                    fmt::format(R"({{"outcome":"{}"}})", outcome))
              .status == 200);
}

TEST_CASE("a push that was missed supersedes the one before it, and runs once even if it fails") {
  github_stand_in github;
  server running{with_api(github, reconciling)};
  const std::string old = running.push({"A", 1});
  github.set({"B", 2});
  await_pass(github);

  const reply claim = next_claim(running);
  CHECK(claim.text("/items/0/head") == "B");
  CHECK(running.state(old) == "superseded");
  report(running, claim, "failed");
  running.restart();
  github.set({"B", 3});
  await_pass(github);
  const reply lane = running.get("/v1/lanes/webhooks");
  CHECK(lane.number("/totals/queued") == 2);
  CHECK(lane.number("/totals/reopened") + lane.number("/totals/duplicate") == 0);
  CHECK(running.stop() == 0);
  CHECK(!running.log().contains(github_stand_in::token));
}

TEST_CASE("the reconciler judges each lane by itself, and brings back no head that a rule ignored") {
  github_stand_in github;
  server running{with_api(github, "lanes = ['webhooks', 'all']\n" + std::string{reconciling}) +
                 "[lanes.all]\n[[lanes.webhooks.rules]]\nwhen = { '/before' = 'A' }\nignore = true"};
  running.push({.head = "B", .second = 2, .before = "A"});
  running.restart();
  github.set({"B", 2});
  await_pass(github);
  CHECK(running.get("/v1/lanes/webhooks").number("/totals/queued") == 0);

  github.set({"C", 3});
  await_pass(github);
  CHECK(running.get("/v1/lanes/webhooks").number("/totals/queued") == 1);
  CHECK(running.get("/v1/lanes/all").number("/totals/queued") == 2);
}

TEST_CASE("a superseded item is no coverage") {
  github_stand_in github;
  const server running{with_api(github, reconciling)};
  running.push({"A", 1});
  running.push({"B", 2});
  report(running, next_claim(running), "completed");
  github.set({"A", 3});
  CHECK(next_claim(running).text("/items/0/head") == "A");
}

TEST_CASE("a close that was missed is enqueued once, and only where there was work") {
  github_stand_in github;
  const server running{with_api(github, reconciling)};
  running.push({"A", 1});
  report(running, next_claim(running), "completed");
  github.set({"A", 2, "closed"});
  github.set({.action = "closed", .number = 8});
  const reply claim = next_claim(running);
  CHECK(claim.text("/items/0/role") == "closing");
  report(running, claim, "completed");
  github.set({"A", 3, "closed"});
  await_pass(github);
  CHECK(running.get("/v1/lanes/webhooks").number("/totals/queued") == 2);
  CHECK(running.get("/v1/server").number("/sources/0/recovery/0/recovered") == 1);
}

TEST_CASE("a failed head is tried again as often as is asked for, through restarts") {
  github_stand_in github;
  github.set({});
  server running{with_api(github, std::string{reconciling}.insert(reconciling.size() - 1,
                                                                  ", retry_failed = 2, cool_off = '0s'"))};
  for (int run = 0; run < 3; ++run) {
    report(running, next_claim(running), "failed");
    running.restart();
  }
  await_pass(github);
  const reply lane = running.get("/v1/lanes/webhooks");
  CHECK(lane.number("/totals/reopened") == 2);
  CHECK(lane.number("/depth/failed") == 1);
}

TEST_CASE("a forge that refuses the token shows in the status and the metrics, until it takes it") {
  github_stand_in github;
  github.misbehave("", {.status = 401, .body = R"({"message":"Bad credentials"})"});
  const server running{with_api(github, reconciling)};
  await_pass(github);
  CHECK_THAT(running.run({"status"}).out,
             Catch::Contains("heads for source github") && Catch::Contains("401 Bad credentials"));
  const std::string healthy = R"(headway_recovery_failing_seconds{source="github",kind="heads"} 0)"
                              "\n";
  CHECK_THAT(running.get("/metrics").body, !Catch::Contains(healthy));
  github.behave();
  until([&] { return running.get("/metrics").body.contains(healthy); });
}

TEST_CASE("a rate limit that the reconciler meets holds for verify_head too, and through a reload") {
  github_stand_in github;
  github.misbehave("", {403, {{"Retry-After", "600"}}});
  const server running{with_api(github, "verify_head = true\n" + std::string{reconciling})};
  until([&] { return !running.get("/v1/server").text("/sources/0/recovery/0/error").empty(); });
  REQUIRE(running.post("/v1/reload").status == 200);
  running.push({"A", 1});
  running.push({"B", 2});
  CHECK(next_claim(running).text("/items/0/head") == "A");
  CHECK(github.asked().size() == 1);
}

TEST_CASE("the cursor is in the store") {
  github_stand_in github{1};
  for (const int number : {1, 2}) github.set({.number = number});
  github.misbehave("&page=2", {github_stand_in::silence});
  server running{with_api(github,
                          "head_reconciler = { repositories = ['acme/app'], interval = '10ms', max_pages = "
                          "1, lookback = '9999d' }",
                          "timeout = '1h'")};
  until([&] { return !github.asked("&page=2").empty(); });
  running.kill();

  const std::size_t before = github.asked().size();
  running.restart();
  until([&] { return github.asked().size() > before; });
  CHECK(github.asked().at(before).ends_with("&page=2"));
  CHECK(running.stop() == 0);
}

TEST_CASE("a bot gets a synthesised push with GitHub's signature and all that an App needs") {
  github_stand_in github;
  github.set({});
  std::promise<http::request> delivered;
  running_context threads;
  const auto take = [](std::promise<http::request>* into,
                       http::request message) -> http::task<http::response> {
    into->set_value(std::move(message));
    co_return http::response{};
  };
  const http::server bot{threads.context, {}, http::admit_all([&](http::request message) {
                           return take(&delivered, std::move(message));
                         })};
  const server running{
      with_api(github, reconciling,
               fmt::format("app_id = 7\nprivate_key = '''{}'''", github_stand_in::app_key())) +
      fmt::format("[lanes.webhooks.forward]\nurl = 'http://{}'", to_string(bot.bound()))};

  auto pending = delivered.get_future();
  REQUIRE(pending.wait_for(patience) == std::future_status::ready);
  const http::request got = pending.get();
  CHECK(http::find_header(got.headers, "X-GitHub-Event") == "pull_request");
  CHECK(http::find_header(got.headers, "X-Hub-Signature-256") ==
        "sha256=" + to_hex(http::hmac_sha256(hook_secret, {got.body})));
  const reply payload{{.body = got.body}};
  CHECK(payload.text("/action") == "synchronize");
  CHECK(payload.text("/after") == "A");
  CHECK(payload.text("/repository/full_name") == "acme/app");
  CHECK(payload.text("/sender/login") == "author");
  CHECK(payload.number("/pull_request/commits") == 1);
  CHECK(payload.number("/installation/id") == github_stand_in::installation);
}

TEST_CASE("verify_head keeps an item only if it has the live head of an open pull request") {
  const auto [live, action, handed_out] =
      GENERATE(table<std::string, std::string, std::string>({{"A", "synchronize", "A"},
                                                             {"B", "synchronize", "B"},
                                                             {"C", "synchronize", "B"},
                                                             {"A", "closed", "B"}}));
  github_stand_in github;
  github.set({live, 3, action});
  const server running{with_api(github, "verify_head = true", "timeout = '30s'")};
  running.push({"A", 1});
  running.push({"B", 2});
  CHECK(next_claim(running).text("/items/0/head") == handed_out);
}

TEST_CASE("verify_head fails open") {
  const auto [status, body] = GENERATE(table<int, std::string>({{github_stand_in::silence, ""},
                                                                {200, ""},
                                                                {200, R"({"state":"open"})"},
                                                                {404, "{}"},
                                                                {429, ""},
                                                                {500, ""}}));
  github_stand_in github;
  github.misbehave("", {.status = status, .body = body});
  const server running{with_api(github, "verify_head = true", "timeout = '200ms'")};
  running.push({"A", 1});
  running.push({"B", 2});
  CHECK(next_claim(running).text("/items/0/head") == "A");
  CHECK_THAT(running.get("/metrics").body,
             Catch::Contains(R"(headway_coalesce_errors_total{lane="webhooks"} 1)"));
}

std::string say(const server& running, std::string_view author, int number = 7) {
  return running
      .hook(fmt::format(
                R"({{"action":"created","repository":{{"full_name":"acme/app","private":false}},)"
                R"("issue":{{"number":{},"pull_request":{{}}}},"comment":{{"user":{{"login":"{}"}}}}}})",
                number, author),
            "issue_comment")
      .text("/id");
}

reply careful_claim(const server& running, std::string_view lane = "webhooks") {
  return running.post(fmt::format("/v1/lanes/{}/claim", lane), R"({"strangers":"skip"})");
}

TEST_CASE(
    "a comment gets its head from another lane, or else from the API, which is asked once who may push") {
  github_stand_in github;
  github.set({.head = "live", .number = 8});
  const server running{with_api(github, "routes = [{ events = ['issue_comment'], lane = 'talk' }]") +
                       "[lanes.talk]\n[lanes.webhooks]"};
  running.push({"A", 1});
  const std::string strangers = say(running, "guest");
  const std::string nowhere = say(running, "mate", 9);
  say(running, "mate");
  say(running, "mate", 8);
  const std::set heads{careful_claim(running, "talk").text("/items/0/head"),
                       careful_claim(running, "talk").text("/items/0/head")};
  CHECK(heads == std::set<std::string>{"A", "live"});
  CHECK(careful_claim(running, "talk").text("/items") == "[]");
  for (const std::string& id : {strangers, nowhere}) CHECK(running.item(id).text("/reason") == "untrusted");
  CHECK(github.asked("/mate/permission").size() == 1);
  CHECK(github.asked("/pulls/7").empty());
}

TEST_CASE("a comment waits while the API does not say who may push, and is skipped if that is forbidden") {
  const int status = GENERATE(401, 403, 429, 502);
  github_stand_in github;
  github.misbehave("/permission", {status});
  const server running{with_api(github, "")};
  const std::string id = say(running, "mate");
  CHECK(careful_claim(running).text("/items") == "[]");
  CHECK(running.state(id) == (status == 403 ? "skipped" : "pending"));
  CHECK(running.item(id).number("/attempts") == 0);
  CHECK_THAT(running.run({"explain", id}).out,
             Catch::Contains(status == 403 ? "untrusted" : "Waits for the forge's API"));
  CHECK(running.run({"status"}).out.contains("who may push") == (status <= 403));
}

TEST_CASE("`trusted` counts as it is at the claim, and not as it was when the item arrived") {
  const auto trusting = [](std::string_view names) {
    return fmt::format("[sources.github]\nsecret = '{}'\ntrusted = [{}]\n", hook_secret, names);
  };
  server running{trusting("'leaves', 'stays'")};
  running.push({"A", 1});
  const std::vector ids{say(running, "leaves"), say(running, "stays"), say(running, "joins")};
  running.rewrite(trusting("'stays', 'joins'"));
  REQUIRE(running.post("/v1/reload").status == 200);
  for (int runs = 0; runs < 3; ++runs) finish(running, careful_claim(running));
  CHECK(running.item(ids[0]).text("/reason") == "untrusted");
  CHECK(running.state(ids[1]) == "completed");
  CHECK(running.state(ids[2]) == "completed");
}

TEST_CASE("while GitHub keeps a lineage waiting, others take webhooks and the server can stop") {
  github_stand_in github;
  github.misbehave("", {github_stand_in::silence});
  server running{with_api(github, "verify_head = true", "timeout = '1h'")};
  running.push({"A", 1});
  running.push({"B", 2});
  auto claim = std::async(std::launch::async, [&running] { return next_claim(running); });
  until([&] { return !github.asked().empty(); });
  CHECK(running.state(running.push({.number = 8})) == "pending");
  CHECK(running.stop() == 0);
  CHECK(claim.get().status == 200);
}

}  // namespace
}  // namespace headway::test
