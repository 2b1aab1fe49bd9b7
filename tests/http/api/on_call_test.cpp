// What someone on call needs to find, and to trust.
#include <catch2/catch.hpp>

#include "store/base/text.hpp"
#include "tests/http/api/requests.hpp"

namespace headway::test {
namespace {

std::string found_by(const server& running, const std::string& text) {
  std::string encoded;
  for (const char c : text) encoded += '%' + to_hex({&c, 1});
  return running.get("/v1/search?q=" + encoded).text("/matches/0/item/id");
}

TEST_CASE("a pull request is found by each form of its URL, and by its number") {
  const server running;
  const std::string id = running.push({.number = 101});
  running.push({.number = 1101});
  for (const char* text :
       {"https://github.com/Acme/App/pull/101/files#diff-1", "github.com/acme/app/pull/101/",
        "acme/app/pull/101.diff", "<https://api.github.com/repos/acme/app/pulls/101>",
        "https://example.com/git/acme/app/pulls/101?tab=1",
        "https://example.com/acme/app/-/merge_requests/101/diffs",
        "https://example.com/projects/ACME/repos/app/pull-requests/101/overview",
        "https://dev.azure.com/org/acme/_git/app/pullrequest/101", "acme/app #101", "app#101", "#101",
        "!101"}) {
    CAPTURE(text);
    CHECK(found_by(running, text) == id);
  }
  CHECK(found_by(running, "lib#101").empty());
}

TEST_CASE("an item that is reopened counts once, by how it has ended") {
  const server running;
  const auto send_first = [&] { return running.hook(pull_request{"A", 1}.json(), "pull_request", "first"); };
  send_first();
  const std::string second = running.push({"B", 2});
  finish(running, running.post(webhooks + "/claim"), "failed");
  running.post("/v1/items/" + second + "/retry");
  send_first();
  drain(running);
  CHECK(running.get(webhooks).text("/ended") == R"({"completed":1,"failed":0,"skipped":0,"saved":1})");
  CHECK(running.post("/v1/items/" + second + "/retry", R"({"now":true,"state":"retryable"})").status == 409);
}

TEST_CASE("a cancelled run publishes nothing, and a retry of all can leave it") {
  const server running;
  const std::string id = running.push({});
  const reply claim = running.post(webhooks + "/claim");
  CHECK(running.post("/v1/items/" + id + "/cancel", R"({"running":true})").text("/cancelled") == "true");
  for (int sent = 0; sent < 2; ++sent)
    CHECK(under_lease(running, claim, "finish",
                      R"({"outcome":"completed","publish":{"lane":"publications","payload":1}})")
              .text("/results/0/state") == "failed");
  CHECK(ids_in(running.get("/v1/items?lane=publications")).empty());
  CHECK(running.post(webhooks + "/retry", R"({"skip_cancelled":true})").number("/eligible") == 0);
  CHECK(running.post(webhooks + "/retry").number("/eligible") == 1);
}

TEST_CASE("each member of a batch can have its own output, and a new attempt begins with none") {
  const server running;
  const std::string one = "/v1/items/" + running.push({.number = 1}) + "/output";
  const std::string two = running.push({.number = 2});
  const reply claim = running.post(webhooks + "/claim", R"({"max_items":2})");
  under_lease(running, claim, "heartbeat", R"({"output":"both "})");
  under_lease(running, claim, "heartbeat", fmt::format(R"({{"output":"second","id":"{}"}})", two));
  CHECK(running.get("/v1/items/" + two + "/output").body == "both second");
  under_lease(running, claim, "finish", R"({"outcome":"retry","retry_in_ms":0})");
  running.post(webhooks + "/claim");
  CHECK(running.get(one).body.empty());
  CHECK(running.get(one + "?attempt=1").body == "both ");
  CHECK(running.get(one + "?attempt=3").status == 404);
}

TEST_CASE("a token for one lane learns nothing of the others") {
  const server running{
      "[lanes.webhooks]\n[lanes.own]\n[tokens.one]\nsecret = 'one'\nscopes = ['read']\nlanes = ['own']"};
  const auto ask = [&](const std::string& target) {
    return fetch(running.api_url(), {"GET", target, {{"Authorization", "Bearer one"}}});
  };
  running.push({});
  running.post(webhooks + "/claim");
  fetch(running.hook_url(), {"POST", "/hooks/github"});
  CHECK(ask("/v1/actors?kind=supervisor&detail=true").number("/actors/0/state/leases") == 0);
  CHECK(ask("/v1/turned-away").text("/events") == "[]");
  CHECK(ask("/v1/server").text("/sources") == "[]");
  CHECK(running.get("/v1/turned-away").text("/events/0/code") == "bad_signature");
}

TEST_CASE("a webhook that goes astray is told why, and is listed") {
  const server running;
  CHECK_THAT(fetch(running.hook_url(), {"POST", "/headway/hooks/github"}).text("/detail"),
             Catch::Contains("prefix"));
  CHECK(running.get("/v1/turned-away").text("/events/0/path") == "/headway/hooks/github");
  running.await_log("/headway/hooks/github");
  CHECK_THAT(fetch(running.api_url(), {"POST", "/hooks/github"}).text("/detail"),
             Catch::Contains("webhook port"));
  CHECK(http::find_header(running.post("/v1/lanes").headers, "Allow") == "GET, HEAD");
  CHECK(http::find_header(fetch(running.hook_url(), {"POST", "/hooks/github"}).headers, "WWW-Authenticate"));
}

TEST_CASE("a page of a long lineage reads only its ends") {
  const server running{"[lanes.old]\nkind = 'publication'\n[lanes.webhooks]"};
  std::string rows;
  for (int n = 1; n <= 1100; ++n)
    rows += fmt::format(R"({{"legacy_key":"a/b#7@publish:{0}:1","payload":{0}}})"
                        "\n",
                        n);
  REQUIRE(running.post("/v1/lanes/old/import", rows).status == 200);
  CHECK_THAT(running.get("/v1/lanes/old/lineage?limit=1&key=a/b%237").text("/items/0/why/text"),
             Catch::Contains("only its two ends"));
}

}  // namespace

}  // namespace headway::test
