#include <future>

#include <catch2/catch.hpp>

#include "tests/http/api/requests.hpp"

namespace headway::test {

TEST_CASE("a waiting claim gets a push, and a waiting heartbeat hears of the next", "[every-store]") {
  const server headway;
  auto waiting =
      std::async([&] { return headway.post(webhooks + "/claim", R"({"wait_ms":60000,"lease_ms":600000})"); });
  const std::string a = headway.push({"A", 1});
  const reply claim = waiting.get();
  REQUIRE(ids_in(claim) == std::vector{a});

  auto listening =
      std::async([&] { return under_lease(headway, claim, "heartbeat", R"({"wait_ms":60000})"); });
  headway.push({"B", 2});
  CHECK(listening.get().text("/stale/0") == a);
  CHECK(finish(headway, claim, "superseded").text("/results/0/state") == "superseded");
  CHECK(problem_in(under_lease(headway, claim, "heartbeat")) == "409 lease_lost");
}

TEST_CASE("claims and reports can be repeated across a kill", "[every-store]") {
  server headway;
  headway.push({.number = 1});
  headway.push({.number = 2});
  const std::string same = R"({"worker":"w","claim_id":"1"})";
  const reply claim = headway.post(webhooks + "/claim", same);
  headway.restart();
  CHECK(headway.post(webhooks + "/claim", same).text("/lease") == claim.text("/lease"));
  CHECK(finish(headway, claim).status == 200);
  headway.restart();
  CHECK(finish(headway, claim).text("/results/0/state") == "completed");
  CHECK(problem_in(finish(headway, claim, "retry")) == "409 already_finished");
  CHECK(headway.get(webhooks).text("/totals/completed") == "1");
}

TEST_CASE("each member of a batch gets its own answer", "[every-store]") {
  const server headway;
  const std::string a = headway.push({.number = 1});
  const std::string b = headway.push({.number = 2});
  const std::string c = headway.push({.number = 3});
  const reply batch = headway.post(webhooks + "/claim", R"({"max_items":2})");
  REQUIRE(ids_in(batch) == std::vector{a, b});

  const reply answer = under_lease(
      headway, batch, "finish",
      fmt::format(R"({{"results":[{{"id":"{}","outcome":"completed"}},{{"id":"{}","outcome":"superseded"}},)"
                  R"({{"id":"{}","outcome":"failed","error":"{}the end"}}]}})",
                  c, b, a, std::string(10'000, 'x')));
  CHECK(answer.text("/results/0/code") == "not_in_lease");
  CHECK(answer.text("/results/1/code") == "not_covered");
  CHECK(answer.text("/results/2/state") == "failed");
  CHECK_THAT(headway.item(a).text("/error"), Catch::EndsWith("the end"));
  // One report for the rest, repeated, is still about the rest alone.
  CHECK(finish(headway, batch).status == 200);
  CHECK(problem_in(finish(headway, batch, "failed")) == "409 already_finished");
  CHECK(finish(headway, batch).body ==
        fmt::format(R"({{"results":[{{"id":"{}","state":"completed"}}]}})", b));
}

TEST_CASE("a worker that hears that max_runtime has ended its lease can claim the item at once",
          "[every-store]") {
  const server headway{"[lanes.webhooks]\nmax_runtime = '200ms'"};
  const std::string id = headway.push({});
  const reply claim = headway.post(webhooks + "/claim");
  CHECK(problem_in(under_lease(headway, claim, "heartbeat", R"({"wait_ms":60000})")) == "409 lease_lost");
  const reply again = headway.post(webhooks + "/claim");
  CHECK(ids_in(again) == std::vector{id});
  CHECK_THAT(again.text("/items/0/error"), Catch::Contains("max_runtime"));
}

TEST_CASE("an attempt that fails silently is not given an earlier error", "[every-store]") {
  const server headway;
  const std::string id = headway.push({});
  headway.post("/v1/items/" + id + "/cancel");
  headway.post("/v1/items/" + id + "/retry");
  finish(headway, headway.post(webhooks + "/claim"), "retry");
  CHECK(headway.item(id).text("/error").empty());
}

TEST_CASE("only its claim is shown a lease's token", "[every-store]") {
  const server headway;
  const std::string id = headway.push({});
  const reply claim = headway.post(webhooks + "/claim");
  const std::string token = claim.text("/lease");
  CHECK_THAT(headway.item(id).body, !Catch::Contains(token));
  finish(headway, claim);
  CHECK_THAT(headway.get("/v1/items").body + headway.log(), !Catch::Contains(token));
}

TEST_CASE("stopping ends the waiting claims and exits cleanly", "[every-store]") {
  server headway;
  auto waiting = std::async([&] { return headway.post(webhooks + "/claim", R"({"wait_ms":60000})"); });
  until([&] { return headway.get("/v1/actors?kind=supervisor").number("/actors/0/handled") > 1; });
  CHECK(headway.stop() == 0);
  CHECK(waiting.get().text("/lease") == "null");
}

}  // namespace headway::test
