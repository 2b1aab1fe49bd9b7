#include <catch2/catch.hpp>

#include "tests/support/server.hpp"
#include "tools/headway/client/api.hpp"

namespace headway::test {
namespace {

reply find(const server& headway, std::string_view text) {
  return headway.get("/v1/search" + client::query({{"q", text}}));
}

reply lineage_of(const server& headway, const std::string& more = {}) {
  return headway.get("/v1/lanes/webhooks/lineage?key=github:acme/app%237" + more);
}

}  // namespace

TEST_CASE("a lineage is found by whatever a person has at hand") {
  const server headway;
  const pull_request first{.head = "abcdef0123456789abcdef0123456789abcdef01", .second = 1};
  const std::string old = headway.hook(first.json(), "pull_request", "Delivery-1").text("/id");
  const std::string latest = headway.push({.head = "B", .second = 2});
  headway.push({.head = "C", .number = 77});

  const auto finds = [&](const std::string& text, std::string_view by, const std::string& id) {
    INFO(text);
    const reply found = find(headway, text);
    CHECK(found.text("/matches/0/by") == by);
    CHECK(found.text("/matches/0/item/id") == id);
    CHECK(found.text("/matches/1").empty());
  };
  for (const char* text :
       {"github:acme/app#7", "acme/app#7", " Acme/App#7\r\n", "https://github.com/Acme/app/pull/7",
        "github.com/acme/app/pull/7/files?w=1#diff", "https://gitea.example:3000/acme/app/pulls/7",
        "https://bitbucket.org/acme/app/pull-requests/7/diff", "acme/app!7",
        "https://gitlab.com/acme/app/-/merge_requests/7"})
    finds(text, "key", latest);
  for (const std::string& text :
       {std::string{"ABCDEF0"}, first.head, "https://github.com/acme/app/pull/7/commits/" + first.head})
    finds(text, "head", old);
  finds("Delivery-1", "delivery_id", old);
  finds(old, "id", old);
  for (const char* text : {"acme/app#8", "abc", "/pull/", "https://", " "})
    CHECK(find(headway, text).text("/matches") == "[]");
  CHECK(find(headway, std::string(3000, 'x')).text("/code") == "invalid_request");
}

TEST_CASE("a pull request's reviews and publications are found together") {
  const server headway;
  headway.push({});
  headway.post(
      "/v1/lanes/publications/publications",
      R"({"repository":"Acme/App","number":7,"lease_revision":3,"claim_generation":1,"payload":{}})");
  CHECK(find(headway, "acme/app#7").json().at("matches").as_array().size() == 2);
  CHECK(headway.get("/v1/search?q=acme/app%237&lane=publications").text("/matches/0/item/key") ==
        "acme/app#7");
  CHECK(headway.get("/v1/lanes/publications/lineage?key=acme/app%237").number("/fence/lease_revision") == 3);
}

TEST_CASE("a lineage's focus is the item asked for, or else the push that counts") {
  const server headway;
  const std::string newest = headway.push({.head = "B", .second = 2});
  const std::string late = headway.push({.head = "A", .second = 1});
  CHECK(lineage_of(headway).text("/focus/id") == newest);
  CHECK(lineage_of(headway).text("/focus/why/code") == "no_worker");
  CHECK(lineage_of(headway, "&item=" + late).text("/focus/why/item") == newest);

  const std::string lease = headway.post("/v1/lanes/webhooks/claim").text("/lease");
  const reply page = lineage_of(headway, "&limit=1");
  CHECK(page.text("/items/0/why/text") ==
        "Superseded by item " + newest + " (B), which has a newer version.");
  CHECK(page.text("/focus/why/code") == "running");
  CHECK_FALSE(page.body.contains(lease));
  CHECK(lineage_of(headway, "&cursor=" + page.text("/next")).text("/items/0/id") == newest);
  CHECK(lineage_of(headway, "&item=" + headway.push({.number = 8})).text("/focus/id") == newest);
  CHECK(headway.get("/v1/lanes/webhooks/lineage?key=other").status == 404);
}

TEST_CASE("a token sees only its own lanes, and only with the scope to") {
  const server headway{R"(
[tokens.narrow]
secret = "narrow-token-0123456789abcdef"
scopes = ["read", "metrics"]
lanes = ["publications"]
[tokens.runner]
secret = "runner-token-0123456789abcdef"
scopes = ["work"]
)"};
  const std::string id = headway.push({.head = "abcdef"});
  headway.post("/v1/lanes/webhooks/claim");
  const auto as = [&](const std::string& name, const std::string& target) {
    return fetch(headway.api_url(),
                 {"GET", target, {{"Authorization", "Bearer " + name + "-token-0123456789abcdef"}}});
  };
  for (const std::string& target :
       std::vector<std::string>{"/v1/search?q=abcdef", "/v1/search?q=" + id, "/v1/actors", "/metrics",
                                "/v1/actors?kind=supervisor&detail=true"}) {
    INFO(target);
    CHECK(headway.get(target).body.contains("webhooks"));
    CHECK(as("narrow", target).status == 200);
    CHECK_FALSE(as("narrow", target).body.contains("webhooks"));
    CHECK(as("runner", target).status == 403);
  }
  for (const char* target : {"/v1/lanes/webhooks/lineage?key=k", "/v1/lanes/webhooks/activity",
                             "/v1/actors?lane=webhooks", "/v1/search?q=k&lane=webhooks"})
    CHECK(as("narrow", target).status == 403);
}

}  // namespace headway::test
