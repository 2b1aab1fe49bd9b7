// Pass by pass, on a clock that the test moves.
#include "http/recovery/reconciler.hpp"

#include <set>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "http/forges/github/api.hpp"
#include "http/json/view.hpp"
#include "tests/http/recovery/recorded_queue.hpp"
#include "tests/http/recovery/scripted_forge.hpp"
#include "tests/http/recovery/stand_in.hpp"

namespace headway::test {
namespace {

using namespace std::chrono_literals;
using heads = std::vector<std::string>;

struct rig {
  explicit rig(std::size_t page_size = 100) : github{page_size} {}

  /// Returns the heads that it enqueued.
  heads pass(time_point now = wall_time()) {
    if (!api) api = http::connect_to_github(github.threads.context.get_executor(), *source.api);
    if (!reconciler) reconciler.emplace(source, *api, queue);
    github.threads.start(reconciler->pass(now)).get();
    return std::exchange(queue.enqueued, {});
  }

  void restart() {
    reconciler.reset();
    api.reset();
  }

  github_stand_in github;
  http::source source{.api = http::api_settings{.url = github.url(),
                                                .token = std::string{github_stand_in::token},
                                                .timeout = patience},
                      .head_reconciler = http::reconciler_settings{.repositories = {"acme/app"},
                                                                   .lookback = std::chrono::years{100}}};
  recorded_queue queue;
  std::unique_ptr<http::forge_api> api;
  std::optional<http::reconciler> reconciler;
};

time_point second_of(const pull_request& event) {
  return to_time_point(
      *parse_time(*http::json_view::parse(event.json())->string_at("/pull_request/updated_at")));
}

TEST_CASE("a head that is not current is enqueued once, however it fares") {
  rig on;
  on.github.set({.head = "A", .number = 1});
  on.github.set({.head = "B", .number = 2});
  on.github.set({.head = "C", .action = "closed", .number = 3});
  on.queue.current = {"A"};
  CHECK(on.pass() == heads{"B"});
  CHECK(on.pass().empty());
  CHECK(on.pass().empty());

  on.restart();
  CHECK(on.pass() == heads{"B"});
  CHECK(on.queue.ids.size() == 1);
}

TEST_CASE("a head that is pushed again later is a new delivery") {
  rig on;
  for (const pull_request& event : {pull_request{"A", 1}, pull_request{"B", 2}, pull_request{"A", 3}}) {
    on.github.set(event);
    CHECK(on.pass() == heads{event.head});
  }
  CHECK(on.queue.ids.size() == 3);
}

TEST_CASE("a webhook gets its grace, which comments do not prolong") {
  rig on;
  on.source.head_reconciler->grace = 20s;
  for (const int second : {1, 11, 21}) {
    const pull_request commented{"A", second};
    on.github.set(commented);
    CHECK(on.pass(second_of(commented)).size() == (second == 21 ? 1 : 0));
  }
}

TEST_CASE("an unchanged page costs a 304, and its heads are still checked") {
  rig on;
  on.github.set({});
  on.queue.current = {"A"};
  CHECK(on.pass().empty());
  on.queue.current = {};
  CHECK(on.pass() == heads{"A"});
  CHECK(on.github.asked("304 GET").size() == 1);
}

TEST_CASE("a pull request that has been idle for long is left alone, and so are the pages behind it") {
  rig on{1};
  on.source.head_reconciler->lookback = 1h;
  for (const int number : {1, 2, 3})
    on.github.set({.head = std::to_string(number), .second = 40 - 10 * number, .number = number});
  CHECK(on.pass(second_of({.second = 25}) + 1h) == heads{"1"});
  CHECK(on.github.asked("&page=3").empty());
}

TEST_CASE("an owner's repositories are found, and an App's") {
  rig on;
  on.source.head_reconciler->repositories = {"acme/*"};
  if (GENERATE(false, true)) {
    on.source.api = {.url = on.github.url(),
                     .app_id = "7",
                     .private_key = github_stand_in::app_key(),
                     .timeout = patience};
    on.source.head_reconciler->repositories = {"*"};
  }
  on.github.set({.head = "app"});
  CHECK(on.pass() == heads{"app"});
  on.github.set({.head = "lib", .repository = "acme/lib"});
  CHECK(on.pass() == heads{"lib"});
}

TEST_CASE("the page budget and the cursor get round every repository, across restarts") {
  rig on{1};
  on.source.head_reconciler->repositories = {"acme/app", "acme/empty", "acme/lib"};
  on.source.head_reconciler->max_pages = 2;
  for (const int number : {1, 2, 3}) on.github.set({.head = std::to_string(number), .number = number});
  on.github.set({.head = "lib", .repository = "acme/lib"});
  for (const heads& expected : {heads{"1", "2"}, heads{"3"}, heads{"lib"}, heads{"1", "2"}}) {
    CHECK(on.pass() == expected);
    on.restart();
  }
}

TEST_CASE("under a rate limit nothing is sent, and the place is kept") {
  rig on{1};
  for (const int number : {1, 2}) on.github.set({.head = std::to_string(number), .number = number});
  on.github.misbehave("&page=2", {GENERATE(403, 429), {{"Retry-After", "3600"}}});
  CHECK(on.pass() == heads{"1"});
  const auto before = on.github.asked();
  on.github.behave();
  CHECK(on.pass().empty());
  CHECK(on.github.asked() == before);
  on.restart();
  CHECK(on.pass() == heads{"2"});
}

TEST_CASE("an answer that is older than a webhook makes up for nothing") {
  rig on;
  on.github.set({"A", 1});
  on.queue.told_at = second_of({"B", 2});
  CHECK(on.pass().empty());
  on.github.set({"A", 3});
  CHECK(on.pass() == heads{"A"});
}

TEST_CASE("one installation's rate limit holds up no other") {
  std::atomic<int> refused = 0;
  scripted_forge github{[&](const std::string& target) {
    const char* const id = target.contains("acme") ? "1" : "2";
    if (target.ends_with("/installation")) return http::json_response(200, fmt::format(R"({{"id":{}}})", id));
    if (target.ends_with("/access_tokens")) return http::json_response(201, R"({"token":"t"})");
    if (target.contains("acme")) return ++refused, http::response{403, {{"Retry-After", "600"}}};
    const char* const pull = R"({"number":7,"state":"open","updated_at":"2024-01-01T00:00:00Z",)"
                             R"("head":{"sha":"B"},"base":{"repo":{"full_name":"globex/app"}}})";
    return http::json_response(200, target.contains('?') ? fmt::format("[{}]", pull) : pull);
  }};
  rig on;
  on.source.api = {
      .url = github.url(), .app_id = "7", .private_key = github_stand_in::app_key(), .timeout = patience};
  on.source.head_reconciler->repositories = {"acme/app", "acme/lib", "globex/app"};
  on.source.head_reconciler->max_pages = 2;
  CHECK(on.pass() == heads{"B"});
  CHECK(refused == 1);
}

TEST_CASE("a repository that answers badly starves no other, and is tried again") {
  rig on;
  on.source.head_reconciler->repositories = {"acme/app", "acme/lib"};
  on.github.set({.head = "app"});
  on.github.set({.head = "lib", .repository = "acme/lib"});
  const auto [status, body] = GENERATE(table<int, std::string>({{200, ""},
                                                                {200, "[{"},
                                                                {200, "{}"},
                                                                {200, R"([7,{"number":7}])"},
                                                                {204, ""},
                                                                {301, ""},
                                                                {304, ""},
                                                                {403, "{}"},
                                                                {404, "{}"},
                                                                {502, "<html>"}}));
  on.github.misbehave(GENERATE(as<std::string>{}, "app/pulls?", "app/pulls/"),
                      {.status = status, .body = body});
  CHECK(on.pass() == heads{"lib"});
  on.github.behave();
  CHECK(on.pass() == heads{"app"});
}

TEST_CASE("a head that the store refused is tried again") {
  rig on;
  on.github.set({});
  on.queue.full = true;
  CHECK(on.pass().empty());
  on.queue.full = false;
  CHECK(on.pass() == heads{"A"});
}

TEST_CASE("nothing is enqueued that could not make its head current, or in report-only mode") {
  rig on;
  on.github.set({.draft = true});
  SECTION("a draft") {
    on.source.drafts = http::draft_role::plain;
  }
  SECTION("ignored") {
    on.source.ignore = {"pull_request"};
  }
  SECTION("not replaceable") {
    on.source.replaceable = {{"push"}};
  }
  SECTION("report only") {
    on.source.head_reconciler->report_only = true;
  }
  CHECK(on.pass().empty());
  CHECK(on.github.asked("200 GET").size() == 1);
}

}  // namespace
}  // namespace headway::test
