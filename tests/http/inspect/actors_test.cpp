#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {

TEST_CASE("lineage actors are sorted and paged across lanes") {
  const server headway{"[lanes.a]\n[lanes.b]\n"};
  for (const auto& [lane, key, count] : {std::tuple{"a", "x", 2}, {"b", "y", 4}, {"a", "z", 6}})
    for (int n = 0; n < count; ++n)
      headway.post(std::string{"/v1/lanes/"} + lane + "/items",
                   std::string{R"({"payload":{},"key":")"} + key + "\"}");
  const std::string hottest = "/v1/actors?kind=lineage&sort=handled&limit=2";
  until([&] { return headway.get(hottest).number("/actors/0/handled") == 6; });

  const reply first = headway.get(hottest);
  CHECK(first.text("/actors/0/key") + first.text("/actors/1/key") == "zy");
  CHECK(first.number("/lineages") == 3);
  const reply second = headway.get(hottest + "&cursor=" + first.text("/next"));
  CHECK(second.text("/actors/0/key") == "x");
  CHECK(second.text("/next") == "null");
  CHECK(headway.get("/v1/actors?lane=b&kind=lineage").text("/actors/0/key") == "y");
  for (const char* bad : {"sort=size", "kind=janitor", "limit=0", "cursor=x", "detail=maybe"})
    CHECK(headway.get(std::string{"/v1/actors?"} + bad).text("/code") == "invalid_request");
}

TEST_CASE("an actor's detail is its state in memory, without lease tokens") {
  const server headway;
  const std::string id = headway.push({});
  const std::string lease = headway.post("/v1/lanes/webhooks/claim", R"({"worker":"plan-1"})").text("/lease");
  const auto detail = [&](const std::string& kind) {
    return headway.get("/v1/actors?detail=true&kind=" + kind);
  };

  CHECK(detail("supervisor").text("/actors/0/state/leased_items/0/worker") == "plan-1");
  CHECK(detail("supervisor").number("/actors/0/state/leased_items/0/attempts_left") == 4);
  CHECK(detail("writer").number("/actors/0/state/latest_commits/0/decisions") == 1);
  CHECK(detail("lineage").text("/actors/0/state/items_in_memory/0/item") == id);
  CHECK_FALSE(headway.get("/v1/actors?detail=true").body.contains(lease));
}

TEST_CASE("looking does not wake a lineage's actor") {
  server headway;
  headway.push({});
  headway.restart();
  CHECK(headway.get("/v1/lanes/webhooks/lineage?key=github:acme/app%237").text("/focus/state") == "pending");
  CHECK(headway.get("/v1/search?q=acme/app%237").text("/matches/0/by") == "key");
  CHECK(headway.get("/v1/actors?key=github:acme/app%237&detail=true").text("/actors") == "[]");
  CHECK(headway.get("/v1/actors").number("/lineages") == 0);
}

}  // namespace headway::test
