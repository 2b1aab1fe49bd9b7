// A move takes whole lineages, and the queue's promises hold across it.
#include <catch2/catch.hpp>

#include "tests/http/api/requests.hpp"

namespace headway::test {
namespace {

using Catch::Matchers::Contains;
using strings = std::vector<std::string>;

const std::string plans = "/v1/lanes/plans";
const std::string comments = "/v1/lanes/comments";
const std::string source = fmt::format("[sources.github]\nsecret = '{}'\n", hook_secret);

/// Settings in which the source feeds `reviews`, and `results` is the publication lane.
std::string named(std::string_view reviews, std::string_view results, std::string_view more = {}) {
  return fmt::format("{0}lane = '{1}'\n[lanes.{2}]\nkind = 'publication'\n[lanes.{1}]\n{3}", source, reviews,
                     results, more);
}

void reload(server& running, std::string toml) {
  running.rewrite(std::move(toml));
  REQUIRE(running.post("/v1/reload").status == 200);
}

std::string moved(const server& running, const std::string& from, const std::string& to) {
  const run_result ran = running.run({"move", from, to});
  INFO(ran.err);
  REQUIRE(ran.status == 0);
  CHECK(running.run({"check", "--config", "headway.toml"}).out == "The store is sound.\n");
  return ran.out;
}

reply publish_in(const server& running, const std::string& lane, int revision,
                 std::string_view delivery = "d") {
  return running.post(lane + "/publications",
                      fmt::format(R"({{"repository":"acme/app","number":7,"lease_revision":{0},)"
                                  R"("claim_generation":1,"delivery_id":"{1}{0}","payload":{0}}})",
                                  revision, delivery));
}

/// Runs the lane's next item, and gives the key that its result has got.
std::string key_of_next_result(const server& running, const std::string& lane) {
  const reply claim = running.post(lane + "/claim");
  under_lease(running, claim, "finish",
              R"({"outcome":"completed","publish":{"lane":"publications","payload":1}})");
  return running.item(claim.text("/items/0/id")).text("/result_in/key");
}

TEST_CASE("a moved lineage keeps its mark, its output and its delivery ids", "[every-store]") {
  server running{named("webhooks", "publications")};
  const auto send_newest = [&] { return running.hook(pull_request{"B", 2}.json(), "pull_request", "b"); };
  const std::string newest = send_newest().text("/id");
  under_lease(running, running.post(webhooks + "/claim"), "finish",
              R"({"outcome":"completed","output":"fine"})");
  const std::string stale = running.push({"A", 1});
  reload(running, named("plans", "publications"));

  CHECK(moved(running, "webhooks", "plans") == "Moved 1 item to lane plans.\n");
  CHECK(drain(running, plans).empty());
  CHECK(running.item(stale).text("/superseded_by") == newest);
  CHECK(running.get("/v1/items/" + newest + "/output").body == "fine");
  CHECK(running.get(plans).number("/ended/completed") == 1);
  CHECK(send_newest().text("/id") == newest);
  CHECK_THAT(running.run({"status"}).out, !Contains("webhooks"));
  CHECK(moved(running, "webhooks", "plans") == "Moved 0 items to lane plans.\n");
}

TEST_CASE("lineages of one key are merged in the order in which their items came", "[every-store]") {
  server running{named("webhooks", "publications", "order = 'arrival'")};
  const std::string older = running.push({"A", 1});
  reload(running, named("plans", "publications", "order = 'arrival'"));
  const std::string newer = running.push({"B", 2});
  moved(running, "webhooks", "plans");
  CHECK(drain(running, plans) == strings{newer});
  CHECK(running.item(older).text("/superseded_by") == newer);
}

TEST_CASE("a moved item keeps its place, its delay, its state and its paused group", "[every-store]") {
  server running{named("webhooks", "publications", "group = '{owner}'")};
  const std::string first = running.push({.number = 1});
  const std::string parked = running.push({.number = 2});
  running.post("/v1/items/" + parked + "/park");
  const std::string paused = running.push({.repository = "other/app"});
  running.put(webhooks + "/groups/other", R"({"paused":true})");
  REQUIRE(running.post(webhooks + "/items", R"({"payload":1,"delay_ms":86400000})").status == 202);
  reload(running, named("plans", "publications", "group = '{owner}'"));
  const std::string second = running.push({.number = 3});

  CHECK(moved(running, "webhooks", "plans") == "Moved 4 items to lane plans.\n");
  CHECK(drain(running, plans) == strings{first, second});
  CHECK(running.state(parked) == "parked");
  running.put(plans + "/groups/other", R"({"paused":false})");
  moved(running, "webhooks", "plans");
  CHECK(drain(running, plans) == strings{paused});
}

TEST_CASE("a lineage that has a run stays, is named, and follows when the run has ended", "[every-store]") {
  server running{named("webhooks", "publications")};
  running.push({"A", 1});
  const reply run = running.post(webhooks + "/claim");
  const std::string next = running.push({"B", 2});
  reload(running, named("plans", "publications"));
  CHECK_THAT(moved(running, "webhooks", "plans"),
             Contains("still running: 1 lineage") && Contains("  github:acme/app#7\n"));
  CHECK(drain(running, plans).empty());

  CHECK(finish(running, run).status == 200);
  CHECK(moved(running, "webhooks", "plans") == "Moved 1 item to lane plans.\n");
  const reply claim = running.post(plans + "/claim");
  CHECK(ids_in(claim) == strings{next});
  CHECK(claim.text("/items/0/last_completed_head") == "A");
}

TEST_CASE("a delivery that both lanes have runs once", "[every-store]") {
  server running{source + "lanes = ['webhooks', 'plans']\n[lanes.webhooks]\n[lanes.plans]"};
  const auto send = [&] { return running.hook(R"({"zen":1})", "deployment", "same"); };
  REQUIRE(send().status == 202);
  reload(running, named("plans", "publications"));
  moved(running, "webhooks", "plans");
  const reply claim = running.post(plans + "/claim", R"({"max_items":5})");
  CHECK(ids_in(claim) == strings{send().text("/id")});
  CHECK(running.get(plans).number("/totals/deduplicated") == 1);
}

TEST_CASE("a tuple is published once, however often its lane is moved", "[every-store]") {
  server running{named("webhooks", "publications")};
  const std::string id = publish_in(running, publications, 5).text("/id");
  REQUIRE(publish_in(running, publications, 5, "alias").text("/status") == "deduplicated");
  reload(running, named("webhooks", "comments"));
  moved(running, "publications", "comments");
  CHECK(publish_in(running, comments, 5, "alias").text("/status") == "duplicate");
  reload(running, named("webhooks", "publications"));
  moved(running, "comments", "publications");
  CHECK(drain(running, publications) == strings{id});

  reload(running, named("webhooks", "comments"));
  REQUIRE(publish_in(running, comments, 5, "again").text("/status") == "queued");
  moved(running, "publications", "comments");
  CHECK(drain(running, comments).empty());
}

TEST_CASE("what was published above a lowered fence stays so under the other lane's fence") {
  server running{named("webhooks", "publications")};
  publish_in(running, publications, 2);
  running.put(publications + "/fence", R"({"key":"acme/app#7","lease_revision":1,"claim_generation":1})");
  REQUIRE(drain(running, publications).size() == 1);
  reload(running, named("webhooks", "comments"));
  running.put(comments + "/fence", R"({"key":"acme/app#7","lease_revision":2,"claim_generation":1})");
  moved(running, "publications", "comments");

  const reply fresher =
      running.post(comments + "/publications", R"({"repository":"acme/app","number":7,"lease_revision":2,)"
                                               R"("claim_generation":1,"run_id":"9","payload":1})");
  CHECK(fresher.text("/status") == "deduplicated");
  CHECK(drain(running, comments).empty());
}

TEST_CASE("a fence is moved also when its lane has no item left", "[every-store]") {
  server running{named("webhooks", "publications")};
  running.put(publications + "/fence", R"({"key":"acme/app#7","lease_revision":9,"claim_generation":1})");
  running.restart({.toml = named("webhooks", "comments")});
  moved(running, "publications", "comments");
  CHECK(publish_in(running, comments, 8).text("/status") == "superseded");
}

TEST_CASE("a long imported lineage is moved whole, with its legacy keys", "[every-store]") {
  server running{named("webhooks", "publications")};
  std::string rows;
  for (int n = 1; n <= 4200; ++n)
    rows += fmt::format(R"({{"legacy_key":"a/b#7@publish:{}:1","payload":1}})"
                        "\n",
                        n);
  REQUIRE(running.post(publications + "/import", rows).number("/imported") == 4200);
  reload(running, named("webhooks", "comments"));
  CHECK(moved(running, "publications", "comments") == "Moved 4200 items to lane comments.\n");
  CHECK(running.get(comments).number("/depth/pending") == 4200);
  CHECK(running.post(comments + "/import", rows).number("/skipped") == 4200);
}

TEST_CASE("a result's key follows a lane that is moved", "[every-store]") {
  server running{named("webhooks", "publications")};
  running.push({"A", 1});
  REQUIRE(key_of_next_result(running, webhooks) == "acme/app#7");
  reload(running, named("plans", "publications"));
  if (GENERATE(false, true)) {
    running.push({"B", 2});
    REQUIRE(key_of_next_result(running, plans) != "acme/app#7");
  }
  moved(running, "webhooks", "plans");
  running.push({"C", 3});
  CHECK(key_of_next_result(running, plans) == "acme/app#7");
}

TEST_CASE("an item leads to its result after that has been moved", "[every-store]") {
  server running{named("webhooks", "publications")};
  running.push({"A", 1});
  key_of_next_result(running, webhooks);
  const std::string result = running.get("/v1/items?lane=publications").text("/items/0/id");
  reload(running, named("webhooks", "comments"));
  moved(running, "publications", "comments");

  const reply lineage = running.get(webhooks + "/lineage?key=github:acme/app%237");
  CHECK(lineage.text("/focus/result_in/lane") == "comments");
  CHECK(lineage.text("/focus/publication/id") == result);
  CHECK_THAT(lineage.text("/focus/why/text"), Contains("went to lane comments"));
  const reply found = running.get("/v1/search?q=github:acme/app%237");
  CHECK(found.text("/matches/0/item/result_in/lane") == "comments");
  CHECK(found.text("/matches/0/result/id") == result);
  CHECK(found.text("/matches/1/item/id") == result);
}

TEST_CASE("a move tells no outcome", "[every-store]") {
  const std::string told = "outcomes = 'told'\n[lanes.told]";
  server running{named("webhooks", "publications", told)};
  running.push({});
  reload(running, named("plans", "publications", told));
  moved(running, "webhooks", "plans");
  running.post(plans + "/claim");
  until([&] { return !ids_in(running.get("/v1/items?lane=told&state=pending")).empty(); });
  CHECK(running.get("/v1/lanes/told").number("/totals/queued") == 1);
  CHECK(running.get("/v1/items?lane=told").text("/items/0/action") == "processing");
}

TEST_CASE("outcomes for a lane that is gone are shown, logged once, and can be moved or cancelled",
          "[every-store]") {
  server running{named("webhooks", "publications", "outcomes = 'told'\n[lanes.told]")};
  for (int number = 1; number <= 2; ++number) running.push({.number = number});
  const reply run = running.post(webhooks + "/claim", R"({"max_items":2})");
  reload(running, named("plans", "publications", "[lanes.heard]"));
  finish(running, run);
  until([&] { return running.get("/v1/lanes/told").number("/depth/pending") == 4; });

  running.stop();
  const std::size_t logged_before = running.log().size();
  running.restart();
  CHECK_THAT(running.run({"status"}).out,
             Contains("Lane told is not configured, so nothing runs its 4 waiting"));
  const std::string log = running.log().substr(logged_before);
  CHECK_THAT(log, Contains("lane told is not configured"));
  CHECK(log.find("told") == log.rfind("told"));
  if (GENERATE(false, true)) {
    CHECK(running.run({"cancel", "--all", "pending", "--lane", "told"}).out ==
          "Cancelled 4 pending items.\n");
  } else {
    moved(running, "told", "heard");
    CHECK(drain(running, "/v1/lanes/heard").size() == 2);
  }
  CHECK_THAT(running.run({"status"}).out, !Contains("nothing runs"));
}

}  // namespace
}  // namespace headway::test
