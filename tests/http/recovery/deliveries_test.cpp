// Against stand-ins, pass by pass.
#include "http/recovery/deliveries.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "http/forges/provider.hpp"
#include "http/recovery/reconciler.hpp"
#include "tests/http/recovery/recorded_queue.hpp"
#include "tests/http/recovery/scripted_forge.hpp"
#include "tests/support/server.hpp"

namespace headway::test {
namespace {

using namespace std::chrono_literals;
using taken_heads = std::vector<std::string>;

/// A hook's log, with two attempts on a page, on either forge. A delivery's id is also its head.
struct hook_log {
  struct attempt {
    std::string id;
    int status = 504;
    duration age = 1min;
    std::string logged;  ///< In place of its payload.
  };
  /// Doubles cannot tell such numbers apart.
  static constexpr std::int64_t first_number = 3'000'000'000'000'000'001;

  explicit hook_log(std::string provider)
      : source{.provider = std::move(provider), .recovery = http::recovery_settings{}} {}

  taken_heads pass() {
    if (!api)
      api = http::provider_named(source.provider)
                .api->connect(forge.threads.context.get_executor(),
                              {.url = forge.url(), .token = "t", .timeout = patience});
    if (!recovery) recovery.emplace(source, "/projects/7/hooks/3", *api, queue);
    const http::pass_outcome outcome = forge.threads.start(recovery->pass(now)).get();
    error = outcome.error;
    unrecoverable += outcome.unrecoverable;
    return std::exchange(queue.enqueued, {});
  }

  boost::json::object row(std::size_t n) const {
    const attempt& it = attempts.at(n);
    const std::string at = format_time(now - it.age);
    const auto number = first_number + static_cast<std::int64_t>(n);
    if (source.provider == "github")
      return {
          {"id", number},
          {"guid", it.id},
          {"delivered_at", at},
          {"status_code", it.status},
          {"event", "pull_request"},
          {"redelivery", std::ranges::count(attempts | std::views::take(n), it.id, &attempt::id) > 0},
          {"request",
           {{"payload", boost::json::parse(it.logged.empty() ? pull_request{it.id}.json() : it.logged)}}}};
    return {{"id", number},
            {"created_at", at},
            {"response_status", it.status == 0 ? "internal error" : std::to_string(it.status)},
            {"request_headers", {{"Idempotency-Key", it.id}, {"X-Gitlab-Event", "Push Hook"}}},
            {"request_data", it.logged.empty() ? boost::json::value{{"object_kind", "push"},
                                                                    {"ref", "refs/heads/main"},
                                                                    {"after", it.id},
                                                                    {"user_email", "[REDACTED]"}}
                                               : boost::json::parse(it.logged)}};
  }

  http::response answer(const std::string& target) {
    if (fails_at && target.contains(*fails_at)) return {502};
    if (!target.contains('?'))
      return http::json_response(
          200, serialize(row(std::stoll(target.substr(target.rfind('/') + 1)) - first_number)));
    ++pages_read;
    const std::size_t page = target.contains("&page=") ? std::stoul(target.substr(target.rfind('=') + 1)) : 1;
    boost::json::array rows;
    for (std::size_t n = 2 * page - 1; n <= std::min(2 * page, attempts.size()); ++n)
      rows.emplace_back(row(attempts.size() - n));
    http::response reply = http::json_response(200, serialize(rows));
    if (2 * page < attempts.size() && source.provider == "gitlab")
      reply.headers.emplace_back("X-Next-Page", std::to_string(page + 1));
    if (2 * page < attempts.size() && source.provider == "github")
      reply.headers.emplace_back("Link", fmt::format(R"(<x?a&page={}>; rel="next")", page + 1));
    return reply;
  }

  http::source source;
  time_point now = wall_time();
  std::vector<attempt> attempts;  ///< Oldest first.
  std::optional<std::string> fails_at;
  std::atomic<int> pages_read = 0;
  scripted_forge forge{[this](const std::string& target) { return answer(target); }};
  recorded_queue queue;
  std::unique_ptr<http::forge_api> api;
  std::optional<http::delivery_recovery> recovery;
  std::string error;
  std::int64_t unrecoverable = 0;
};

TEST_CASE("what never arrived is taken once, in the order in which it was sent") {
  hook_log log{GENERATE("github", "gitlab")};
  log.attempts = {
      {"too old", 504, 25h}, {"resent"},     {"earlier life", 200}, {"A", 0}, {"slow"}, {"B", 401}, {"A"},
      {"earlier life"},      {"resent", 202}};
  log.queue.ids = {"slow"};
  CHECK(log.pass() == taken_heads{"A", "B"});
  CHECK(log.pass().empty());
  log.recovery.reset();
  CHECK(log.pass().empty());
}

TEST_CASE("what the forge has not kept whole is counted once, and is no event") {
  const auto [provider, logged] = GENERATE(
      table<std::string, std::string>({{"github", "null"},
                                       {"gitlab", R"({"oversize":true})"},
                                       {"gitlab", R"({"object_kind":"tag_push","ref":"[REDACTED]"})"}}));
  hook_log log{provider};
  log.attempts = {{.id = "lost", .logged = logged}, {"A"}};
  CHECK(log.pass() == taken_heads{"A"});
  CHECK(log.pass().empty());
  CHECK(log.unrecoverable == 1);
  CHECK(log.error.empty());
}

TEST_CASE("neither a page limit nor a fault leaves a gap") {
  hook_log log{GENERATE("github", "gitlab")};
  log.source.recovery->max_pages = 1;
  log.attempts = {{"A"}, {"B"}, {"C"}};
  CHECK(log.pass().empty());
  log.fails_at = "&page=2";
  CHECK(log.pass().empty());
  CHECK_THAT(log.error, Catch::Contains("502"));
  log.fails_at.reset();
  log.queue.full = true;
  CHECK(log.pass().empty());
  log.queue.full = false;
  CHECK(log.pass().empty());
  CHECK(log.pass() == taken_heads{"A", "B", "C"});
  CHECK(log.error.empty());
}

TEST_CASE("a later pass reads only what is new, unless a failure may be of something that once arrived") {
  hook_log log{GENERATE("github", "gitlab")};
  for (const std::string id : {"A", "B", "C", "D", "E", "F"}) log.attempts.push_back({id, 200, 2h});
  log.pass();
  log.pages_read = 0;
  log.pass();
  CHECK(log.pages_read == 1);
  log.attempts.push_back({"A", 504});
  CHECK(log.pass().empty());
}

TEST_CASE("GitLab's merge requests are reconciled, in nested groups too, and under their present name") {
  const std::string request = fmt::format(
      R"({{"iid":7,"project_id":9,"state":"opened","sha":"B","updated_at":"{}","source_branch":"topic","target_branch":"main",)"
      R"("labels":["infra"],"author":{{"username":"dev"}},"web_url":"https://git.example/acme/team/app/-/merge_requests/7"}})",
      format_time(wall_time() - 1h));
  scripted_forge gitlab{[&](const std::string& target) {
    if (target.starts_with("/groups/acme/projects?"))
      return http::json_response(200, R"([{"path_with_namespace":"acme/team/old"}])");
    if (!target.starts_with("/projects/acme%2Fteam%2Fold/merge_requests")) return http::response{404};
    return http::json_response(200, target.ends_with("/7") ? request : '[' + request + ']');
  }};
  const http::source from{.provider = "gitlab",
                          .head_reconciler = http::reconciler_settings{.repositories = {"acme/*"}}};
  const auto api = http::provider_named("gitlab").api->connect(
      gitlab.threads.context.get_executor(), {.url = gitlab.url(), .token = "t", .timeout = patience});
  recorded_queue queue;
  http::reconciler heads{from, *api, queue};
  CHECK(gitlab.threads.start(heads.pass(wall_time())).get().recovered == 1);
  const item_facts& made = queue.last;
  CHECK(fmt::format("{} {} {} {}#{} {} {}", name_of(made.role), made.event, made.head, made.repository,
                    made.number.value(), made.base, made.clone_url) ==
        "replaceable merge_request B acme/team/app#7 main https://git.example/acme/team/app.git");
}

}  // namespace

}  // namespace headway::test
