#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {

using Catch::Contains;

namespace {

/// Claims everything that is ready, and reports it as failed.
void fail_all(const server& headway, const std::string& error) {
  const std::string lease = headway.post("/v1/lanes/webhooks/claim", R"({"max_items":256})").text("/lease");
  const boost::json::object report{{"outcome", "failed"}, {"error", error}};
  REQUIRE(headway.post("/v1/lanes/webhooks/leases/" + lease + "/finish", serialize(report)).status == 200);
}

}  // namespace

TEST_CASE("explain tells which push superseded which, and points out the one asked about") {
  const server headway;
  const std::string old = headway.push({.head = std::string(40, 'a'), .second = 1});
  const std::string newest = headway.push({.head = std::string(40, 'b'), .second = 2});
  headway.post("/v1/lanes/webhooks/claim", R"({"worker":"plan-1"})");

  const std::string story = headway.run({"explain", "aaaaaaa"}).out;
  CHECK_THAT(story, Contains("> superseded pull_request.synchronize aaaaaaa  item " + old));
  CHECK_THAT(story, Contains("Superseded by item " + newest + " (bbbbbbb), which has a newer version."));
  CHECK_THAT(story, Contains("Running on plan-1"));
  CHECK_THAT(headway.run({"show", old}).out, Contains("Superseded by item " + newest));

  const run_result missing = headway.run({"explain", "acme/app#8"});
  CHECK(missing.status == 1);
  CHECK_THAT(missing.err, Contains("nothing matches \"acme/app#8\""));
}

TEST_CASE("a view is a table, or with --json the API's reply") {
  const server headway;
  const std::string id = headway.push({});
  CHECK(headway.run({"items", "--json"}).out == headway.get("/v1/items").body + '\n');
  CHECK_THAT(headway.run({"items"}).out, Contains(id + "  pending  webhooks  github:acme/app#7"));
  CHECK(headway.run({"items", "--state", "failed"}).out == "No items.\n");
  CHECK_THAT(headway.run({"status"}).out, Contains("webhooks            1           0"));
  CHECK_THAT(headway.run({"actors", "writer"}).out, Contains("DECISIONS"));
  CHECK(headway.run({"show", id, "--payload"}).out == pull_request{}.json());
}

TEST_CASE("operators' commands change what they name, and pass on a refusal") {
  const server headway;
  const std::string id = headway.push({});
  CHECK(headway.run({"park", id}).out == "Item " + id + " is now parked.\n");
  CHECK(headway.run({"cancel", id}).out == "Item " + id + " is now failed.\n");
  const run_result refused = headway.run({"park", id});
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err, Contains("failed"));
  CHECK(headway.run({"retry", id, "--force"}).status == 0);
  CHECK(headway.item(id).text("/forced") == "true");

  CHECK(headway.run({"pause", "webhooks"}).out == "Lane webhooks is paused.\n");
  CHECK(headway.run({"resume", "webhooks"}).out == "Lane webhooks is running.\n");
}

TEST_CASE("retry --all goes through every pass, and a dry run changes nothing") {
  const server headway;
  for (int count = 0; count < 130; ++count) headway.post("/v1/lanes/webhooks/items", R"({"payload":{}})");
  fail_all(headway, "no");
  CHECK(headway.run({"retry", "--all", "failed"}).status == 2);
  CHECK(headway.run({"retry", "--all", "failed", "--lane", "webhooks", "--dry-run"}).out ==
        "Would retry 130 failed items.\n");
  CHECK(headway.run({"retry", "--all", "failed", "--lane", "webhooks", "--since", "1h"}).out ==
        "Retried 130 failed items.\n");
  CHECK(headway.get("/v1/lanes/webhooks").number("/depth/pending") == 130);
}

TEST_CASE("control characters in users' text never reach the output") {
  const server headway;
  const std::string nasty = "x\x1b]0;title\x07\xc2\x9b\x7f";
  const boost::json::object item{{"key", nasty}, {"head", nasty}, {"payload", nasty}};
  const std::string id = headway.post("/v1/lanes/webhooks/items", serialize(item)).text("/id");
  fail_all(headway, nasty);
  const auto arguments = GENERATE_COPY(values<std::vector<std::string>>(
      {{"items"}, {"items", "--json"}, {"show", id}, {"explain", id}, {"explain", id, "--json"}}));
  const std::string out = headway.run(arguments).out;
  CHECK_THAT(out, Contains("x\\u001b]0;title\\u0007\\u009b\\u007f"));
  CHECK(out.find_first_of("\x1b\x07\x9b\x7f") == std::string::npos);
}

TEST_CASE("the console runs a script from a pipe, and its status tells of a failure") {
  const server headway;
  const run_result result = headway.run({"console"}, {.input = "pause webhooks\r\n\nserve\nresume webhooks"});
  CHECK(result.out == "Lane webhooks is paused.\nLane webhooks is running.\n");
  CHECK_THAT(result.err, Contains("there is no command \"serve\" here"));
  CHECK(result.status == 2);
}

TEST_CASE("retry goes on past an id that it cannot take, says what follows, and is logged") {
  const server headway;
  const std::string old = headway.push({.head = "A", .second = 1});
  headway.push({.head = "B", .second = 2});
  headway.post("/v1/lanes/webhooks/claim");
  const run_result done = headway.run({"retry", "999", old});
  CHECK(done.status == 1);
  CHECK_THAT(done.err, Contains("there is no item 999"));
  CHECK_THAT(done.out,
             Contains("Item " + old + " is now pending.\nWill be superseded") && Contains("--force"));
  headway.await_log("item " + old + " (github:acme/app#7) was retried with the token api_token");
}

TEST_CASE("one command ends the retry delays of a whole lane") {
  const server headway{"[lanes.webhooks]\nretry_delay = '1h'"};
  const std::string id = headway.push({});
  headway.run({"work", "--drain", "--", "false"});
  CHECK(headway.run({"retry", "--all", "retryable", "--lane", "webhooks"}).out ==
        "Retried 1 retryable item.\n");
  CHECK(headway.post("/v1/lanes/webhooks/claim").text("/items/0/id") == id);
}

TEST_CASE("a key may be given as explain takes it") {
  const server headway;
  headway.push({});
  CHECK_THAT(headway.run({"items", "--key", "Acme/App#7"}).out, Contains("github:acme/app#7"));
  CHECK_THAT(headway.run({"actors", "--key", "acme/app#7"}).out, Contains("github:acme/app#7"));
  CHECK(headway.run({"items", "--key", "acme/app#8"}).out == "No items.\n");
}

TEST_CASE("explain answers about the commit in a URL, also if it was refused or ignored") {
  const server headway{
      "[lanes.webhooks]\nrules = [{ name = 'no drafts', when = { draft = true }, ignore = true }]"};
  const std::string url = "https://github.com/acme/app/pull/7/files/";
  headway.push({.head = "aaaaaaa", .second = 1});
  headway.push({.head = "bbbbbbb", .second = 2});
  headway.hook(pull_request{.head = "ccccccc", .second = 3, .draft = true}.json());
  fetch(headway.hook_url(), {"POST", "/hooks/github"});

  CHECK_THAT(headway.run({"explain", url + "aaaaaaa"}).out,
             Contains("> pending pull_request.synchronize aaaaaaa"));
  CHECK_THAT(headway.run({"items", "--key", url + "aaaaaaa"}).out,
             Contains("aaaaaaa") && !Contains("bbbbbbb"));
  for (const std::string& text : {url + "ccccccc", std::string{"acme/app#7"}}) {
    const run_result said = headway.run({"explain", text});
    CHECK(said.status == 0);
    CHECK_THAT(said.out, Contains("Lane webhooks ignored pull_request.synchronize ccccccc") &&
                             Contains(R"(by the rule "no drafts".)"));
  }
  const run_result missing = headway.run({"explain", url + "ddddddd"});
  CHECK(missing.status == 1);
  CHECK_THAT(missing.err,
             Contains("no item has the commit ddddddd") && Contains("Refused 1 webhook for /hooks/github"));
}

TEST_CASE("retry takes a pull request, and asks which lane if several have it") {
  const server headway{
      "[sources.github]\nsecret = 'env:GITHUB_WEBHOOK_SECRET'\nlanes = ['webhooks', 'lint']\n"
      "[lanes.webhooks]\n[lanes.lint]"};
  const std::string push = headway.push({});
  fail_all(headway, "no");
  headway.push({.second = 2, .action = "labeled"});
  const run_result unclear = headway.run({"retry", "acme/app#7"});
  CHECK(unclear.status == 1);
  CHECK_THAT(unclear.err,
             Contains("add --lane") && Contains("item " + push + ", of github:acme/app#7 in lane webhooks"));
  CHECK(headway.state(push) == "failed");
  CHECK_THAT(headway.run({"retry", "acme/app#7", "--lane", "webhooks"}).out,
             Contains("Item " + push + " is now pending."));
  CHECK_THAT(headway.run({"retry", "acme/app#8"}).err, Contains("no item matches"));
}

TEST_CASE("a review tells of its failed publication, and a retry of its pull request runs the review") {
  const server headway;
  const std::string review = headway.push({});
  const auto report = [&](const std::string& lane, const char* body) {
    const std::string lease = headway.post("/v1/lanes/" + lane + "/claim").text("/lease");
    REQUIRE(headway.post("/v1/lanes/" + lane + "/leases/" + lease + "/finish", body).status == 200);
  };
  report("webhooks", R"({"outcome":"completed","publish":{"lane":"publications","payload":1}})");
  report("publications", R"({"outcome":"failed","error":"the forge said 422"})");
  CHECK_THAT(headway.run({"show", review}).out, Contains("which has failed.\n  | the forge said 422"));
  CHECK_THAT(headway.run({"items", "--key", "acme/app#7"}).out,
             Contains("It may also mean github:acme/app#7."));
  CHECK_THAT(headway.run({"retry", "acme/app#7"}).out, Contains("Item " + review + " is now pending."));
}

TEST_CASE("status, groups and resume say what stops a lane, and for how long") {
  const server headway{"[lanes.webhooks]\ngroup = '{owner}'"};
  for (const char* repository : {"acme/app", "globex/app"}) headway.push({.repository = repository});
  const std::string lease = headway.post("/v1/lanes/webhooks/claim").text("/lease");
  headway.post("/v1/lanes/webhooks/leases/" + lease + "/finish",
               R"({"outcome":"release","retry_in_ms":3600000,"hold":"lane"})");
  CHECK_THAT(headway.run({"status"}).out, Contains("A worker has put lane webhooks on hold for "));
  CHECK_THAT(headway.run({"groups", "webhooks", "--limit", "1"}).out,
             Contains("lane: held, ") && Contains("--cursor 1"));
  headway.run({"groups", "webhooks", "acme", "--pause"});
  CHECK(headway.run({"resume", "webhooks"}).out ==
        "Lane webhooks is resumed, but not all of its work can run.\nPaused groups have 1 waiting item.\n");
  headway.run({"pause", "webhooks"});
  CHECK_THAT(headway.run({"groups", "webhooks", "acme", "--resume"}).out,
             Contains("Lane webhooks is paused"));
}

TEST_CASE("explain points at the newest push when that has failed, with the end of its error") {
  const server headway;
  headway.push({.head = "B", .second = 2});
  headway.run({"work", "--drain", "--", "sh", "-c",
               R"(seq 100 120 >&2; printf '\033[31mError\033[0m' >&2; exit 65)"});
  headway.push({.head = "A", .second = 1});
  headway.run({"work", "--drain", "--", "true"});
  CHECK_THAT(headway.run({"explain", "acme/app#7"}).out,
             Contains("> failed pull_request.synchronize B") &&
                 Contains("exit status 65\n    ...\n    119\n    120\n    Error\n"));
}

}  // namespace headway::test
