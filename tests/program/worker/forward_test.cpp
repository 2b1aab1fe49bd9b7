#include <atomic>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/program/worker/fake_bot.hpp"
#include "tests/program/worker/helpers.hpp"

namespace headway::test {
namespace {

std::string forwarding_to(const fake_bot& bot, std::string_view lane = "", std::string_view forward = "") {
  return fmt::format("[lanes.webhooks]\n{}\n[lanes.webhooks.forward]\nurl = '{}/events?x=1'\n{}\n", lane,
                     bot.url(), forward);
}

std::string with_probe(const fake_bot& bot, std::string_view idle = "") {
  return forwarding_to(bot, "retry_delay = '50ms'\nretry_delay_max = '100ms'") +
         fmt::format(
             "[lanes.webhooks.forward.idle]\nurl = '{}/status'\nbusy = '/busy'\ninterval = '20ms'\n{}\n",
             bot.url(), idle);
}

fake_bot::behaviour always(http::response reply) {
  return [reply = std::move(reply)](const http::request&) { return reply; };
}

/// Is busy from a POST until the test says otherwise.
fake_bot::behaviour busy_once_posted(std::atomic<bool>& busy, std::atomic<int>& busy_probes) {
  return [&](const http::request& message) {
    if (message.method == "POST") busy = true;
    busy_probes += busy ? 1 : 0;
    return http::response{.body = fmt::format(R"({{"busy": {}}})", busy.load())};
  };
}

}  // namespace

TEST_CASE("a bot gets the original bytes and the provider's headers, and nothing of Headway's") {
  const fake_bot bot;
  const server headway{server_options{.flags = {"--forward", bot.url() + "/events?x=1"}}};
  const std::string body = "\uFEFF { \"n\": 1.10, \"s\": \"\\ud800\" }\r\n";
  until_state(headway, headway.hook(body, "custom", "delivery-1").text("/id"), "completed");
  const http::request got = bot.posts().at(0);
  CHECK(got.target == "/events?x=1");
  CHECK(got.body == body);
  CHECK(http::find_header(got.headers, "X-GitHub-Event") == "custom");
  CHECK(http::find_header(got.headers, "X-GitHub-Delivery") == "delivery-1");
  CHECK(http::find_header(got.headers, "Content-Type") == "application/json");
  CHECK_FALSE(http::find_header(got.headers, "Authorization"));
}

TEST_CASE("an item from the API is forwarded as JSON") {
  const fake_bot bot;
  const server headway{forwarding_to(bot)};
  until_state(headway, headway.post("/v1/lanes/webhooks/items", R"({"payload": [1.10]})").text("/id"),
              "completed");
  CHECK(bot.posts().at(0).body == "[1.10]");
  CHECK(http::find_header(bot.posts().at(0).headers, "Content-Type") == "application/json");
}

TEST_CASE("a refusal fails the item with the start of the reply, and a redirect is not followed") {
  const int status = GENERATE(400, 307);
  const fake_bot bot{always({status, {{"Location", "/elsewhere"}}, "no good" + std::string(1'000'000, '!')})};
  const server headway{forwarding_to(bot)};
  const std::string id = headway.push({});
  until_state(headway, id, "failed");
  CHECK_THAT(headway.item(id).text("/error"),
             Catch::Contains(std::to_string(status)) && Catch::Contains("no good"));
  CHECK(headway.item(id).text("/error").size() < 1000);
  CHECK(bot.posts().size() == 1);
}

TEST_CASE("Retry-After replaces the lane's delay") {
  const fake_bot bot{always({429, {{"Retry-After", "0"}}})};
  const server headway{forwarding_to(bot, "retry_delay = '1h'\nretry_delay_max = '1h'\nmax_attempts = 3")};
  until_state(headway, headway.push({}), "failed");
  CHECK(bot.posts().size() == 3);
}

TEST_CASE("a bot that does not answer in time costs an attempt") {
  const fake_bot bot{always({0})};
  const server headway{forwarding_to(bot, "", "timeout = '300ms'")};
  const std::string id = headway.push({});
  until_state(headway, id, "retryable");
  CHECK(headway.item(id).number("/attempts") == 1);
}

TEST_CASE("an outage fails nothing, and afterwards each pull request is forwarded once, at its newest head") {
  fake_bot bot;
  bot.go_down();
  const server headway{
      forwarding_to(bot, "max_attempts = 1\nretry_delay = '50ms'\nretry_delay_max = '200ms'")};
  std::vector<std::string> newest;
  for (int second = 1; second <= 4; ++second) {
    newest.clear();
    for (int number = 1; number <= 3; ++number) {
      const pull_request event{.head = fmt::format("h{}", second), .second = second, .number = number};
      headway.push(event);
      newest.push_back(event.json());
    }
  }
  headway.await_log("trying again in 200ms");
  // An item that was claimed before its successor arrived may still be on its way.
  until([&] { return headway.get("/v1/lanes/webhooks").number("/totals/superseded") == 9; });
  bot.come_up();
  until([&] { return headway.get("/v1/lanes/webhooks").number("/totals/completed") == 3; });
  std::vector<std::string> got;
  for (const http::request& each : bot.posts()) got.push_back(each.body);
  CHECK_THAT(got, Catch::UnorderedEquals(newest));
  CHECK(headway.get("/v1/lanes/webhooks").number("/totals/retried") == 0);
}

TEST_CASE("a proxy's answer for a bot that is down costs one attempt, however long that lasts") {
  std::atomic<int> status = GENERATE(502, 503);
  const fake_bot proxy{[&](const http::request&) { return http::response{status.load()}; }};
  const server headway{
      forwarding_to(proxy, "max_attempts = 2\nretry_delay = '50ms'\nretry_delay_max = '200ms'")};
  const std::string id = headway.push({});
  until([&] { return headway.log().contains("trying again in 200ms"); });
  status = 200;
  until_state(headway, id, "completed");
  CHECK(proxy.posts().size() == 2);
}

TEST_CASE("a 502 for one delivery of a bot that is up is no outage") {
  const fake_bot bot{
      [](const http::request& asked) { return http::response{asked.method == "POST" ? 502 : 404}; }};
  const server headway{forwarding_to(bot, "max_attempts = 3\nretry_delay = '0s'")};
  until_state(headway, headway.push({}), "failed");
  CHECK(bot.posts().size() == 3);
}

TEST_CASE("a handler that is still running after its 202 is not overtaken") {
  const fake_bot bot{always({202, {}, "still processing\n"})};
  const server headway{forwarding_to(bot, "", "timeout = '1h'")};
  const std::string slow = headway.push({.head = "A", .second = 1});
  until([&] { return headway.run({"logs", slow}).out.contains("next item waits 1h"); });
  const std::string next = headway.push({.head = "B", .second = 2});
  CHECK(headway.state(slow) == "processing");
  CHECK(headway.state(next) == "pending");
}

TEST_CASE("a bot's 429 holds the group, so the other items do not meet it") {
  const fake_bot bot{[](const http::request&) { return http::response{429, {{"Retry-After", "3600"}}}; }};
  const server headway{forwarding_to(bot, "", "concurrency = 1")};
  headway.post("/v1/lanes/webhooks/pause");
  const std::string first = headway.push({.number = 1});
  headway.push({.number = 2});
  headway.post("/v1/lanes/webhooks/resume");
  until_state(headway, first, "retryable");
  CHECK(headway.get("/v1/lanes/webhooks/lineage?key=github:acme/app%232").text("/focus/why/code") == "held");
  CHECK(bot.posts().size() == 1);
}

TEST_CASE(
    "hold keeps a pull request's next push back, but not another's, and a stop does not repeat the item") {
  const fake_bot bot;
  server headway{forwarding_to(bot, "", "hold = '1h'")};
  const std::string held = headway.push({.head = "A", .second = 1});
  until([&] { return bot.posts().size() == 1; });
  const std::string next = headway.push({.head = "B", .second = 2});
  headway.push({.number = 8});
  until([&] { return bot.posts().size() == 2; });
  CHECK(headway.state(held) == "processing");
  CHECK(headway.state(next) == "pending");
  CHECK(headway.stop() == 0);
  headway.restart({});
  CHECK(headway.state(held) == "completed");
}

TEST_CASE("the idle probe keeps the lease until the bot is done, or its time is up") {
  const bool finishes = GENERATE(true, false);
  std::atomic<bool> busy;
  std::atomic<int> busy_probes;
  const fake_bot bot{busy_once_posted(busy, busy_probes)};
  const server headway{with_probe(bot, finishes ? "" : "timeout = '200ms'")};
  const std::string id = headway.push({});
  if (finishes) {
    until([&] { return busy_probes > 5; });
    CHECK(headway.state(id) == "processing");
    busy = false;
  }
  until_state(headway, id, "completed");
  if (finishes)
    CHECK_THAT(headway.log(), !Catch::Contains("not idle"));
  else
    headway.await_log("not idle after 200ms");
}

TEST_CASE("after a start, nothing is sent to a bot that is still busy") {
  std::atomic<bool> busy = true;
  std::atomic<int> busy_probes;
  const fake_bot bot{busy_once_posted(busy, busy_probes)};
  const server headway{with_probe(bot)};
  headway.push({});
  until([&] { return busy_probes > 5; });
  CHECK(bot.posts().empty());
  busy = false;
  until([&] { return bot.posts().size() == 1; });
}

TEST_CASE("work that a bot took before it crashed is sent again") {
  std::atomic<bool> busy;
  std::atomic<int> busy_probes;
  fake_bot bot{busy_once_posted(busy, busy_probes)};
  const server headway{with_probe(bot)};
  const std::string id = headway.push({});
  until([&] { return busy_probes > 2; });
  bot.go_down();
  until([&] { return headway.get("/v1/lanes/webhooks").number("/totals/retried") == 1; });
  busy = false;
  bot.come_up();
  until([&] { return bot.posts().size() == 2; });
  CHECK(headway.item(id).number("/attempts") == 2);
}

TEST_CASE("a probe that cannot be read holds the lane, and says why") {
  const fake_bot bot{always({.body = R"({"working": 0})"})};
  const server headway{with_probe(bot)};
  headway.push({});
  headway.await_log("no whole number or boolean at /busy");
  CHECK(bot.posts().empty());
}

TEST_CASE("a GitLab token is added back, and is kept nowhere even if the bot echoes it") {
  const std::string token = "gitlab-token-0123456789";
  const fake_bot bot{always({400, {}, "bad token " + token})};
  const server headway{
      fmt::format("[sources.lab]\nprovider = 'gitlab'\nsecret = '{}'\n{}", token, forwarding_to(bot))};
  const header_list headers{{"X-Gitlab-Event", "Note Hook"}, {"X-Gitlab-Token", token}};
  const std::string id = fetch(headway.hook_url(), {"POST", "/hooks/lab", headers, "{}"}).text("/id");
  until_state(headway, id, "failed");
  CHECK(http::find_header(bot.posts().at(0).headers, "X-Gitlab-Token") == token);
  CHECK_THAT(headway.item(id).body + headway.log(),
             Catch::Contains("answered 400") && !Catch::Contains(token));
}

TEST_CASE("an outage is shown for what it is, and an operator can have the bot tried at once") {
  const std::string way = GENERATE("resume", "retry", "retry all");
  CAPTURE(way);
  fake_bot bot;
  bot.go_down();
  const server headway{forwarding_to(bot, "retry_delay = '1h'")};
  const std::string id = headway.push({});
  until([&] {
    return headway.run({"explain", "acme/app#7"}).out.contains("Waits for the bot, which has been away");
  });
  CHECK_THAT(headway.get("/v1/lanes/webhooks").text("/outage/cause"), Catch::Contains("cannot reach"));
  CHECK_THAT(headway.run({"status"}).out, Catch::Contains("The bot of lane webhooks went away"));
  const std::string no_outage = "headway_forward_outage_seconds{lane=\"webhooks\"} 0\n";
  CHECK_THAT(headway.get("/metrics").body, !Catch::Contains(no_outage));

  bot.come_up();
  if (way == "resume") {
    CHECK(headway.run({"resume", "webhooks"}).status == 0);
  } else if (way == "retry") {
    CHECK(headway.run({"retry", id}).status == 0);
  } else {
    CHECK(headway.run({"park", id}).status == 0);
    CHECK(headway.run({"retry", "--all", "parked", "--lane", "webhooks"}).status == 0);
  }
  until_state(headway, id, "completed");
  CHECK(headway.get("/v1/lanes/webhooks").text("/outage").empty());
  CHECK_THAT(headway.get("/metrics").body, Catch::Contains(no_outage));
}

}  // namespace headway::test
