#include <catch2/catch.hpp>

#include "tests/http/api/requests.hpp"

namespace headway::test {
namespace {

reply publish_run(const server& to, int revision, const std::string& run,
                  const std::string& repository = "acme/app") {
  return to.post(publications + "/publications",
                 fmt::format(R"({{"repository":"{}","number":7,"lease_revision":{},"claim_generation":1,)"
                             R"("run_id":{},"payload":"{}"}})",
                             repository, revision, run, run));
}

std::string legacy_row(int number, int run, const std::string& more = {}) {
  return fmt::format(
      R"({{"legacy_key":"acme/app#{}@publish:{}:1","lease_revision":1,"claim_generation":1,"payload":{}{}}})"
      "\r\n",
      number, run, run, more);
}

}  // namespace

TEST_CASE("a result is published once, with its freshest artifact, and the fence outlasts a kill",
          "[every-store]") {
  server headway;
  const std::string long_run = "100000000000000000000000000000";
  const std::string id = publish_run(headway, 2, "9").text("/id");
  CHECK(publish_run(headway, 2, long_run, "Acme/App").text("/status") == "deduplicated");
  const reply claim = headway.post(publications + "/claim");
  CHECK(claim.text("/items/0/payload") == long_run);
  finish(headway, claim);
  headway.restart();

  CHECK(publish_run(headway, 2, "10").text("/id") == id);
  const reply late = publish_run(headway, 1, "11");
  CHECK(late.text("/status") == "superseded");
  CHECK(late.number("/fence/lease_revision") == 2);
  CHECK(drain(headway, publications).empty());
}

TEST_CASE("an operator lowers a fence, and that is logged", "[every-store]") {
  const server headway;
  headway.post("/v1/items/" + publish_run(headway, 900, "1").text("/id") + "/cancel");
  CHECK(
      headway.put(publications + "/fence", R"({"key":"Acme/App#7","lease_revision":1,"claim_generation":1})")
          .status == 200);
  CHECK(publish_run(headway, 2, "2").text("/status") == "queued");
  headway.await_log("fence of acme/app#7");
}

TEST_CASE("imported rows are handed out by age, and then by line", "[every-store]") {
  const server headway;
  std::string rows = "\xEF\xBB\xBF\r\n";
  for (int number = 20; number > 1; --number) rows += legacy_row(number, number);
  rows += legacy_row(1, 1, R"(,"received_at":"2020-01-01 09:00:00 +0100")");
  CHECK(headway.post(publications + "/import?dry_run=true", rows).number("/imported") == 20);
  CHECK(headway.post(publications + "/import", rows).number("/imported") == 20);
  CHECK(headway.post(publications + "/import", rows).number("/skipped") == 20);

  const reply batch = headway.post(publications + "/claim", R"({"max_items":20})");
  CHECK(batch.number("/items/0/number") == 1);
  for (int n = 1; n < 20; ++n) CHECK(batch.number(fmt::format("/items/{}/number", n)) == 21 - n);
}

TEST_CASE("a review after an import gets a revision above the imported fences", "[every-store]") {
  server headway;
  headway.post(
      publications + "/import",
      R"({"legacy_key":"acme/app#7@publish:1:1","lease_revision":5000,"claim_generation":1,"state":"completed"})");
  headway.restart();
  headway.push({});
  CHECK(headway.post(webhooks + "/claim").number("/items/0/lease_revision") > 5000);
}

TEST_CASE("one bad line refuses the whole import, by its number", "[every-store]") {
  const server headway;
  const reply refused = headway.post(publications + "/import",
                                     legacy_row(1, 1) + "\n" + legacy_row(2, 2, R"(,"state":"processing")"));
  CHECK(problem_in(refused) == "400 invalid_request");
  CHECK(refused.text("/detail") == "line 3: lease is required");
  CHECK(ids_in(headway.get("/v1/items")).empty());
}

TEST_CASE("a dry run of reconcile counts each row once, however its passes are cut", "[every-store]") {
  const server headway;
  std::string rows;
  for (int number = 1; number <= 4; ++number)
    for (int run = 1; run <= 4; ++run) rows += legacy_row(number, run);
  headway.post(publications + "/import", rows);

  for (const bool apply : {false, true}) {
    std::int64_t eligible = 0;
    std::string cursor = "null";
    do {
      const reply pass =
          headway.post(publications + "/reconcile",
                       fmt::format(R"({{"apply":{},"max_items":5,"cursor":{}}})", apply, cursor));
      CHECK(pass.number("/changed") == (apply ? pass.number("/eligible") : 0));
      eligible += pass.number("/eligible");
      cursor = pass.text("/next") == "null" ? "null" : '"' + pass.text("/next") + '"';
    } while (cursor != "null");
    CHECK(eligible == 12);
  }
  CHECK(headway.get(publications).number("/depth/pending") == 4);
  CHECK(problem_in(headway.post(publications + "/reconcile", R"({"cursor":"x"})")) == "400 invalid_request");
}

TEST_CASE("a callback in flight reports by legacy key until the window closes", "[every-store]") {
  server headway;
  const std::string in_flight = R"(,"state":"processing","lease":"batch/17","expires_in_ms":600000)";
  headway.post(publications + "/import", legacy_row(1, 5, in_flight) + legacy_row(2, 5, in_flight));
  const auto report = [&](const std::string& id) {
    return headway.post(publications + "/leases/batch%2F17/finish",
                        fmt::format(R"({{"results":[{{"id":"{}","outcome":"completed"}}]}})", id));
  };
  CHECK(report("Acme/App#1@publish:5:1").text("/results/0/state") == "completed");

  headway.restart(
      {.toml = "[lanes.publications]\nkind = 'publication'\nlegacy_keys_until = 2020-01-01T00:00:00Z"});
  CHECK(problem_in(report("acme/app#2@publish:5:1")) == "410 legacy_keys_closed");
  const reply found = headway.get("/v1/items?legacy_key=acme/app%232@publish:5:1");
  CHECK(report(found.text("/items/0/id")).text("/results/0/state") == "completed");
}

}  // namespace headway::test
