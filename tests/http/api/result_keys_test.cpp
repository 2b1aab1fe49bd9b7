// Which results share a key, and what a report can say beside them.
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <catch2/catch.hpp>

#include "store/base/text.hpp"
#include "tests/http/api/requests.hpp"

namespace headway::test {
namespace {

std::string feeding(std::string_view lanes, std::string_view of_webhooks = {}) {
  return fmt::format(
      "[sources.github]\nsecret = '{}'\nlanes = [{}]\n[lanes.second]\n"
      "[lanes.publications]\nkind = 'publication'\n[lanes.webhooks]\n{}\n",
      hook_secret, lanes, of_webhooks);
}

const std::string openings_apart = "rules = [{ when = { event = 'pull_request.opened' }, work = 'opening' }]";

void push_to_repository(const server& on, const pull_request& event, int id) {
  boost::json::value body = boost::json::parse(event.json());
  body.at("repository").as_object()["id"] = id;
  REQUIRE(on.hook(serialize(body)).status == 202);
}

/// Reports a result for one item of a claim, and gives its key, which a job that is told the claim reaches
/// too.
std::string key_of_result(const server& on, const reply& claim, int index = 0) {
  const auto field = [&](std::string_view name) {
    return claim.text(fmt::format("/items/{}/{}", index, name));
  };
  const reply reported = under_lease(
      on, claim, "finish",
      fmt::format(
          R"({{"results":[{{"id":"{}","outcome":"completed","publish":{{"lane":"publications","payload":1}}}}]}})",
          field("id")));
  REQUIRE(reported.status == 200);
  const reply again = on.post(
      publications + "/publications",
      fmt::format(
          R"({{"repository":"{}","number":7,"subject":"{}","lease_revision":{},"claim_generation":1,"payload":1}})",
          field("repository"), field("subject"), field("lease_revision")));
  CHECK(again.text("/status") == "deduplicated");
  CHECK(again.text("/key") == on.item(field("id")).text("/result_in/key"));
  return again.text("/key");
}

std::string next_result(const server& on, const std::string& lane = webhooks) {
  return key_of_result(on, on.post(lane + "/claim"));
}

void require_sound_store(const server& on) {
  CHECK(on.run({"check", "--config", "headway.toml"}).out == "The store is sound.\n");
}

TEST_CASE("the first work to be claimed keeps the usual key, and other work gets its own", "[every-store]") {
  server on{feeding("'webhooks'", openings_apart)};
  on.push({.action = "opened"});
  CHECK(next_result(on) == "acme/app#7");
  for (int second = 2; second < 4; ++second) {
    on.push({.head = std::to_string(second), .second = second});
    CHECK(next_result(on) == "acme/app#7/github.webhooks.pull_request");
    on.restart();
  }
  CHECK(drain(on, publications).size() == 2);
  require_sound_store(on);
}

TEST_CASE("an outcome that is claimed first leaves the usual key to the review") {
  const server on{feeding("'webhooks'", "outcomes = 'second'")};
  REQUIRE(on.post("/v1/items/" + on.push({}) + "/cancel").status == 200);
  const reply told = on.post("/v1/lanes/second/claim", R"({"wait_ms":10000})");
  CHECK(key_of_result(on, told) == "acme/app#7/" + told.text("/items/0/id"));
  on.push({.head = "b", .second = 2});
  CHECK(next_result(on) == "acme/app#7");
}

TEST_CASE("lanes that change places keep their keys", "[every-store]") {
  server on{feeding("'webhooks', 'second'")};
  on.push({});
  CHECK(next_result(on) == "acme/app#7");
  on.rewrite(feeding("'second', 'webhooks'"));
  REQUIRE(on.post("/v1/reload").status == 200);
  const std::string other = next_result(on, "/v1/lanes/second");
  CHECK(other == "acme/app#7/github.second.pull_request");
  on.push({.head = "B", .second = 2});
  CHECK(next_result(on, "/v1/lanes/second") == other);
  CHECK(next_result(on) == "acme/app#7");
}

TEST_CASE("a key follows a renamed repository, and one that takes the old name gets another",
          "[every-store]") {
  const server on{feeding("'webhooks'")};
  push_to_repository(on, {}, 1);
  CHECK(next_result(on) == "acme/app#7");
  push_to_repository(on, {.head = "B", .second = 2, .repository = "acme/shop"}, 1);
  CHECK(next_result(on) == "acme/app#7");
  push_to_repository(on, {}, 2);
  CHECK(next_result(on) == "acme/app#7/github.webhooks.pull_request");
  require_sound_store(on);
}

TEST_CASE("a repository's new name lists and cancels what arrived under its old one") {
  const server on{feeding("'webhooks'")};
  const auto listed = [&](const std::string& name) {
    return ids_in(on.get("/v1/items?repository=" + name)).size();
  };
  push_to_repository(on, {}, 1);
  push_to_repository(on, {.head = "B", .second = 2, .repository = "acme/shop"}, 1);
  CHECK(listed("Acme/Shop") == 2);
  CHECK(listed("acme/app") == 2);

  push_to_repository(on, {.head = "C", .second = 3}, 2);
  CHECK(on.get("/v1/items?repository=acme/app&head=B").text("/items") == "[]");
  CHECK(on.post(webhooks + "/cancel", R"({"repository":"acme/shop","apply":true})").text("/changed") == "2");
  CHECK(on.post(webhooks + "/claim").text("/items/0/head") == "C");
}

TEST_CASE("two lineages that want one key in one batch both run, with a key each") {
  const server on{feeding("'webhooks'")};
  for (const int id : {1, 2}) push_to_repository(on, {}, id);
  const auto batch = [&] { return key_of_result(on, on.post(webhooks + "/claim", R"({"max_items":2})")); };
  CHECK(batch() == "acme/app#7");
  CHECK(batch() == "acme/app#7/github.webhooks.pull_request");
}

TEST_CASE("a result has its item's group and priority, and a failure may carry one") {
  const server on{feeding(
      "'webhooks'", "group = '{owner}'\nrules = [{ when = { event = 'pull_request' }, priority = '1m' }]")};
  const std::string id = on.push({});
  const reply claim = on.post(webhooks + "/claim");
  CHECK(problem_in(under_lease(on, claim, "finish", R"({"outcome":"failed","verdict":"failed"})")) ==
        "400 invalid_request");
  under_lease(on, claim, "finish", R"({"outcome":"failed","publish":{"lane":"publications","payload":1}})");
  on.post(publications + "/publications",
          fmt::format(
              R"({{"repository":"acme/app","number":7,"subject":"log","from_item":"{}","lease_revision":1,)"
              R"("claim_generation":1,"payload":1}})",
              id));
  CHECK(on.state(id) == "failed");
  const std::vector<std::string> results = drain(on, publications);
  CHECK(results.size() == 2);
  for (const std::string& each : results) {
    CHECK(on.item(each).text("/group") == "acme");
    CHECK(on.item(each).text("/priority_ms") == "60000");
  }
}

TEST_CASE("a head whose last run was cut short gets the outcome of its run before") {
  const server on{feeding("'webhooks'", "outcomes = 'second'")};
  on.push({});
  drain(on);
  on.push({.second = 2, .action = "reopened"});
  const reply claim = on.post(webhooks + "/claim");
  on.push({.head = "B", .second = 3});
  REQUIRE(finish(on, claim, "superseded").status == 200);
  const auto told = [&] { return on.get("/v1/items?lane=second&head=A"); };
  until([&] { return ids_in(told()).size() == 4; });
  CHECK(told().text("/items/0/action") == "completed");
}

TEST_CASE("the output of earlier runs is kept under numbers that go on") {
  const server on;
  const std::string id = on.push({});
  for (int run = 1; run <= 7; ++run) {
    under_lease(on, on.post(webhooks + "/claim"), "finish",
                fmt::format(R"({{"outcome":"failed","output":"run {}"}})", run));
    on.post("/v1/items/" + id + "/retry");
  }
  CHECK(on.item(id).text("/output_attempts") == "[3,4,5,6,7]");
  CHECK(on.get("/v1/items/" + id + "/output?attempt=3").body == "run 3");
}

TEST_CASE("a full store takes the results and outcomes of its work", "[every-store]") {
  const server on{"max_store = '4MiB'\nmax_body = '256KiB'\n" + feeding("'webhooks'", "outcomes = 'second'")};
  int accepted = 0;
  while (on.post(webhooks + "/items", fmt::format(R"({{"payload":"{}"}})", random_hex(20'000))).status == 202)
    ++accepted;
  for (int n = 0; n < accepted; ++n) {
    const std::string report = fmt::format(
        R"({{"outcome":"completed","publish":{{"lane":"publications","repository":"a/b","number":7,"payload":"{}"}}}})",
        random_hex(20'000));
    REQUIRE(under_lease(on, on.post(webhooks + "/claim"), "finish", report).status == 200);
  }
  CHECK(accepted > 10);
  CHECK(std::cmp_equal(drain(on, publications).size(), accepted));
  CHECK(on.post(webhooks + "/items", R"({"payload":1})").status == 507);
}

}  // namespace
}  // namespace headway::test
