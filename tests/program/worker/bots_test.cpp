// Forwarding to receivers that others wrote, and to a stand-in for Atlantis. They run on Node.js.
#include <csignal>

#include <boost/algorithm/string/replace.hpp>
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/program/worker/helpers.hpp"
#include "tests/support/paths.hpp"

namespace headway::test {
namespace {

std::string bot_script(std::string_view name) {
  return in_source(fmt::format("tests/program/worker/bots/{}.js", name));
}

struct node_bot {
  node_bot(std::string_view name, std::string_view secret, const std::string& port = "0")
      : process{{"node", bot_script(name)},
                {.variables = {{"SECRET", std::string{secret}}, {"PORT", port}}, .folder = folder.path()}} {
    until([&] { return process.out().contains('\n') || !process.running(); });
    if (!process.running()) throw std::runtime_error{"run `npm ci` in tests/ first:\n" + process.err()};
    url = process.out().substr(0, process.out().find('\n'));
  }

  std::string did() const { return process.out().substr(url.size() + 1); }
  void finish_work() const { write_file(folder.path() / "go", ""); }

  temp_folder folder;
  program process;
  std::string url;
};

/// The manual's configuration, with the stand-in's address and shorter waits.
server_options atlantis_example(const std::string& url) {
  std::string toml = read_file(in_source("docs/examples/atlantis.toml"));
  boost::replace_all(toml, "http://127.0.0.1:4141", url);
  boost::replace_all(toml, R"(debounce = "5s")", R"(retry_delay = "50ms")");
  boost::replace_all(toml, R"(hold = "2s")", R"(hold = "300ms")");
  boost::replace_all(toml, R"(interval = "1s")", R"(interval = "20ms")");
  return {.toml = toml, .variables = {{"ATLANTIS_GH_WEBHOOK_SECRET", std::string{hook_secret}}}};
}

struct before_atlantis {
  /// Lets every operation finish, and returns all that Atlantis did.
  std::string outcome() const {
    atlantis->finish_work();
    until([&] {
      const reply lane = headway.get("/v1/lanes/atlantis");
      return lane.number("/depth/pending") + lane.number("/depth/processing") == 0;
    });
    return atlantis->did();
  }

  void start_planning() const {
    headway.push({.head = "A", .second = 1, .action = "opened"});
    until([&] { return atlantis->did() == "plan A #7\n"; });
  }

  /// The text is as JSON writes it.
  void say(std::string_view text) const {
    headway.hook(fmt::format(R"({{"action": "created", "issue": {{"number": 7}}, "comment": {{"body": "{}"}},
                                 "repository": {{"full_name": "acme/app"}}}})",
                             text),
                 "issue_comment");
  }

  std::optional<node_bot> atlantis{std::in_place, "atlantis", hook_secret};
  server headway{atlantis_example(atlantis->url)};
};

}  // namespace

TEST_CASE("@octokit/webhooks verifies and handles a forwarded burst's newest push") {
  const node_bot bot{"octokit", hook_secret};
  const server headway{server_options{.flags = {"--forward", bot.url + "/api/github/webhooks"}}};
  headway.post("/v1/lanes/webhooks/pause");
  headway.push({.head = "A", .second = 1});
  const std::string newest = headway.push({.head = "Ç", .second = 3});
  headway.push({.head = "B", .second = 2});
  headway.post("/v1/lanes/webhooks/resume");
  until_state(headway, newest, "completed");
  CHECK(bot.did() == "synchronize acme/app#7 Ç\n");
}

TEST_CASE("@octokit/webhooks with another secret refuses, which fails the item") {
  const node_bot bot{"octokit", "another secret"};
  const server headway{server_options{.flags = {"--forward", bot.url + "/api/github/webhooks"}}};
  const std::string id = headway.push({});
  until_state(headway, id, "failed");
  CHECK_THAT(headway.item(id).text("/error"), Catch::Contains("signature does not match"));
}

TEST_CASE("the standardwebhooks library's event is accepted, and signed afresh for it") {
  const std::string secret = "whsec_aGVhZHdheSB0ZXN0cyBzaWduIHdpdGggdGhpcyBrZXk=";
  const std::string body = R"({"type": "site.built", "data": {"n": 1.10}})";
  const node_bot bot{"standard", secret};
  const server headway{fmt::format(
      "[sources.site]\nprovider = 'standard'\nsecret = '{}'\n[lanes.webhooks.forward]\nurl = '{}'", secret,
      bot.url)};
  const program sender{{"node", bot_script("standard"), headway.hook_url() + "/hooks/site", "240", body},
                       {.variables = {{"SECRET", secret}}}};
  const reply accepted{{.body = sender.wait().out}};
  REQUIRE(accepted.text("/status") == "queued");
  until_state(headway, accepted.text("/id"), "completed");
  CHECK(bot.did() == "fresh " + body + "\n");
}

TEST_CASE_METHOD(before_atlantis, "Atlantis: pushes during a plan become one more plan, and meet no lock") {
  start_planning();
  headway.push({.head = "C", .second = 3});
  headway.push({.head = "B", .second = 2});
  CHECK(outcome() == "plan A #7\nplan C #7\n");
}

TEST_CASE_METHOD(before_atlantis, "Atlantis: an apply gets the plan that it was written for") {
  start_planning();
  headway.push({.head = "B", .second = 2});
  say(GENERATE("atlantis apply", R"(` atlantis \"apply\"`)", "atlantis ap'ply'"));
  headway.push({.head = "C", .second = 3});
  CHECK(outcome() == "plan A #7\nplan B #7\napply B #7\nplan C #7\n");
}

TEST_CASE_METHOD(before_atlantis, "Atlantis: a cancel does not wait for the run that it stops") {
  start_planning();
  say("atlantis cancel");
  until([&] { return atlantis->did().contains("cancel"); });
  CHECK(outcome() == "plan A #7\ncancel #7\n");
}

TEST_CASE_METHOD(before_atlantis, "Atlantis: only an event that it plans on stands in for a push") {
  start_planning();
  headway.push({.head = "B", .second = 2});
  headway.push({.head = "B", .second = 3, .action = "reopened"});
  headway.push({.head = "C", .second = 4, .draft = true});
  SECTION("not a reopening or a draft") {
    CHECK(outcome() == "plan A #7\nplan B #7\n");
  }
  SECTION("but the end of a draft") {
    headway.push({.head = "C", .second = 5, .action = "ready_for_review"});
    CHECK(outcome() == "plan A #7\nplan C #7\n");
  }
}

TEST_CASE_METHOD(before_atlantis, "Atlantis: nothing is lost to its shutdown") {
  start_planning();
  atlantis->process.signal(SIGINT);
  until([&] { return fetch(atlantis->url, {"GET", "/status"}).text("/shutting_down") == "true"; });
  const std::string id = headway.push({.head = "B", .number = 8});
  atlantis->finish_work();
  headway.await_log("it is shutting down");
  CHECK(atlantis->did() == "plan A #7\n");

  const std::string port = atlantis->url.substr(atlantis->url.rfind(':') + 1);
  atlantis.emplace("atlantis", hook_secret, port);
  CHECK_THAT(outcome(), Catch::Contains("plan B #8\n"));
  CHECK(headway.item(id).number("/attempts") == 1);
}

}  // namespace headway::test
