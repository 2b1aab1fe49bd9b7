#include "http/forges/github/api.hpp"

#include <catch2/catch.hpp>

#include "http/forges/gitlab/api.hpp"
#include "tests/http/recovery/scripted_forge.hpp"
#include "tests/http/recovery/stand_in.hpp"
#include "tests/support/paths.hpp"

namespace headway::test {
namespace {

TEST_CASE("a rate limit lasts as long as GitHub says, within reason") {
  const time_point now{std::chrono::seconds{1000}};
  const auto wait = [now](int status, header_list headers, std::string body = "") {
    const auto until = http::limited_until({status, std::move(headers), std::move(body)}, now);
    return (until.value_or(now) - now) / std::chrono::seconds{1};
  };
  const header_list used_up{{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "1300"}};
  CHECK(wait(403, {{"retry-after", "7"}, used_up[0], used_up[1]}) == 7);
  CHECK(wait(403, used_up) == 300);
  CHECK(wait(200, used_up) == 300);
  CHECK(wait(403, {used_up[0], used_up[1], {"Date", "Thu, 01 Jan 1970 00:01:40 GMT"}}) == 1200);
  CHECK(wait(429, {}) == 60);
  CHECK(wait(429, {{"RateLimit-Remaining", "0"}, {"RateLimit-Reset", "1020"}}) == 20);
  CHECK(http::limited_until({429}, now, 2) == now + std::chrono::minutes{4});
  CHECK(wait(403, {}, R"({"message":"You have exceeded a secondary rate limit."})") == 60);
  CHECK(wait(429, {{"retry-after", "999999"}}) == 3600);
  CHECK(wait(403, {used_up[0], {"x-ratelimit-reset", "5"}}) == 1);
  CHECK(wait(403, {{"x-ratelimit-remaining", "4999"}, used_up[1]},
             R"({"message":"Resource not accessible"})") == 0);
}

TEST_CASE("an App trades its key for a token once, and again when that is refused") {
  github_stand_in github;
  github.set({});
  const auto api = http::connect_to_github(
      github.threads.context.get_executor(),
      {.url = github.url(), .app_id = "7", .private_key = github_stand_in::app_key(), .timeout = patience});
  const auto head = [&] { return github.threads.start(api->pull("acme/app", 7, {})).get(); };
  std::vector<std::future<http::api_result<http::pull_state>>> together;
  while (together.size() < 20) together.push_back(github.threads.start(api->pull("acme/app", 7, {})));
  for (auto& each : together) CHECK(each.get().value().head == "A");
  CHECK(github.asked("access_tokens").size() == 1);

  github.misbehave("/pulls/", {.status = 401});
  CHECK(!head());
  github.behave();
  CHECK(head());
  CHECK(github.asked("access_tokens").size() == 2);
}

TEST_CASE("a repository that was transferred gets its new owner's token, and leaves the old owner's alone") {
  scripted_forge github{[](const std::string& target) {
    if (target.ends_with("/installation"))
      return http::json_response(200, target.contains("/moved/") ? R"({"id":2,"account":{"login":"Globex"}})"
                                                                 : R"({"id":1,"account":{"login":"Acme"}})");
    if (target.ends_with("/access_tokens"))
      return http::json_response(201, target.contains("/2/") ? R"({"token":"moved"})" : R"({"token":"app"})");
    return http::json_response(200, R"({"state":"open","head":{"sha":"A"}})");
  }};
  github.admits = [](const std::string& target, std::string_view token) {
    return !target.contains("/pulls/") || target.contains(token);
  };
  const auto api = http::connect_to_github(
      github.threads.context.get_executor(),
      {.url = github.url(), .app_id = "7", .private_key = github_stand_in::app_key(), .timeout = patience});
  const auto [first, second] =
      GENERATE(std::pair{"acme/moved", "acme/app"}, std::pair{"acme/app", "acme/moved"});
  for (const char* name : {first, second, first}) CHECK(github.threads.start(api->pull(name, 7, {})).get());
}

TEST_CASE("on GitLab a developer may push, who is found by id or by name") {
  scripted_forge gitlab{[](const std::string& target) {
    if (target.starts_with("/users?"))
      return http::json_response(200, target.ends_with("=mate") ? R"([{"id":30}])" : "[]");
    if (!target.starts_with("/projects/acme%2Fapp/members/all/")) return http::response{500};
    return http::json_response(200, R"({"access_level":)" + target.substr(target.rfind('/') + 1) + '}');
  }};
  const auto api = http::connect_to_gitlab(gitlab.threads.context.get_executor(),
                                           {.url = gitlab.url(), .token = "t", .timeout = patience});
  const auto ask = [&](account who) {
    return gitlab.threads.start(api->may_push("acme/app", std::move(who), {})).get();
  };
  CHECK(ask({"mate"}).value());
  CHECK(!ask({"reporter", 20}).value());
  for (const char* group : {"guests", "acme/play"}) CHECK(ask({group}).error().status == 404);
}

std::string faults_by_githubs_description(std::string exchanges) {
  const run_result checked = program{
      {HEADWAY_PYTHON, in_source("tests/http/recovery/described_by_github.py")},
      {std::move(exchanges)}}.wait();
  return checked.out + checked.err;
}

TEST_CASE("each request to GitHub, and the stand-in's reply, is as GitHub's OpenAPI description has it") {
  github_stand_in github{1};
  for (const int number : {1, 2}) github.set({.number = number});
  const auto must = [&](auto asked) { return github.threads.start(std::move(asked)).get().value(); };
  for (http::api_settings settings :
       {http::api_settings{.token = std::string{github_stand_in::token}},
        http::api_settings{.app_id = "7", .private_key = github_stand_in::app_key()}}) {
    settings.url = github.url();
    const auto api = http::connect_to_github(github.threads.context.get_executor(), settings);
    for (const std::string& owner : {must(api->owners({})).at(0), std::string{"acme"}})
      CHECK(must(api->repositories(owner, {})).at(0) == "acme/app");
    const auto page = must(api->pulls("acme/app", {}));
    CHECK(must(api->pulls("acme/app", {.etag = page.etag})).unchanged);
    CHECK(must(api->pulls("acme/app", {page.next})).rows.at(0).number == 2);
    CHECK(must(api->pull("acme/app", 1, {})).event);
    CHECK(must(api->may_push("acme/app", {"mate[bot]"}, {})));
    CHECK(!must(api->may_push("acme/app", {"guest"}, {})));
    for (const char* hook :
         {"/repos/acme/app/hooks/1", settings.token.empty() ? "/app/hook" : "/orgs/acme/hooks/2"})
      CHECK(must(api->sent_in(hook, must(api->attempts(hook, {})).rows.at(0), {})).event == "pull_request");
  }
  CHECK_THAT(faults_by_githubs_description(github.exchanges()), Catch::Equals(""));
}

TEST_CASE("a GitHub user's repositories take in the private ones that the token may see") {
  github_stand_in github;
  github.set({});
  const auto api =
      http::connect_to_github(github.threads.context.get_executor(),
                              {.url = github.url(), .token = std::string{github_stand_in::token}});
  const auto listed = [&] { return github.threads.start(api->repositories("acme", {})).get(); };
  github.misbehave("/user/repos",
                   http::json_response(200, R"([{"full_name":"Acme/secret"},{"full_name":"acme2/other"}])"));
  CHECK(listed().value() == std::vector<std::string>{"acme/app", "Acme/secret"});
  github.misbehave("/user/repos", {403});
  CHECK(listed().value() == std::vector<std::string>{"acme/app"});
  github.misbehave("/user/repos", {502});
  CHECK(!listed());
}

TEST_CASE("GitHub's description catches a made-up route, parameter, field or value") {
  const std::string faults = faults_by_githubs_description(R"([
    {"method":"GET","target":"/repos/a/b/pull/1","status":200,"body":"{}"},
    {"method":"GET","target":"/repos/a/b/pulls?limit=5&sort=new","status":200,"body":"[{\"head\":{\"id\":1}}]"}])");
  for (const char* fault :
       {"no such operation", "no parameter limit", "'new' is not one of", "'id' was unexpected"})
    CHECK_THAT(faults, Catch::Contains(fault));
}

TEST_CASE("a payload's repository cannot steer the token to another path") {
  github_stand_in github;
  const auto api =
      http::connect_to_github(github.threads.context.get_executor(), {.url = github.url(), .token = "t"});
  for (const char* name : {"../user", "a/b/c", "a/b?", "a/", ""})
    CHECK(!github.threads.start(api->pull(name, 7, {})).get());
  for (const char* name : {"../mate", "mate?", ""})
    CHECK(!github.threads.start(api->may_push("a/b", {name}, {})).get());
  CHECK(github.asked().empty());
}

}  // namespace
}  // namespace headway::test
