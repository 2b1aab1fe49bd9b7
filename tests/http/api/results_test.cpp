// Reports that carry a result, subjects, and outcomes.
#include <array>
#include <atomic>
#include <future>

#include <boost/algorithm/string/replace.hpp>
#include <catch2/catch.hpp>

#include "tests/http/api/requests.hpp"

namespace headway::test {
namespace {

using Catch::Contains;

const std::string with_result =
    R"({"outcome":"completed","publish":{"lane":"publications","payload":[1.10]}})";
const std::string both_lanes = "[lanes.publications]\nkind = 'publication'\n[lanes.webhooks]\n";

reply publish(const server& to, std::string_view fields) {
  return to.post(publications + "/publications",
                 fmt::format(R"({{"repository":"Acme/App","number":7,"payload":1,{}}})", fields));
}

std::string why(const server& on, const std::string& id) {
  const reply x = on.item(id);
  const std::string key = boost::replace_all_copy(x.text("/key"), "#", "%23");
  return on.get(fmt::format("/v1/lanes/{}/lineage?key={}&item={}", x.text("/lane"), key, id))
      .text("/focus/why/text");
}

TEST_CASE("a result is linked to its item both ways, and a repeated report adds nothing", "[every-store]") {
  server on{both_lanes};
  const std::string push = on.push({});
  const reply claim = on.post(webhooks + "/claim");
  CHECK(under_lease(on, claim, "finish", with_result).status == 200);
  on.restart();
  CHECK(under_lease(on, claim, "finish", with_result).status == 200);

  const std::vector<std::string> results = drain(on, publications);
  REQUIRE(results.size() == 1);
  const reply result = on.item(results[0]);
  CHECK(result.text("/lease_revision") == claim.text("/items/0/lease_revision"));
  CHECK(result.text("/head") == claim.text("/items/0/head"));
  CHECK(result.text("/absorbed").empty());
  CHECK(on.get("/v1/items/" + results[0] + "/body").body == "[1.10]");
  CHECK_THAT(why(on, results[0]), Contains("the result of item " + push));
  CHECK_THAT(why(on, push), Contains("went to lane publications, as acme/app#7."));
  const run_options with_secret{.variables = {{"GITHUB_WEBHOOK_SECRET", std::string{hook_secret}}}};
  const run_result checked = on.run({"check", "--config", "headway.toml"}, with_secret);
  INFO(checked.out << checked.err);
  CHECK(checked.status == 0);
}

TEST_CASE("after a kill under load there is one result for each completed item", "[every-store]") {
  server on;
  std::atomic<int> number = 0;
  const auto review_until_killed = [&] {
    for (;;) {
      on.push({.number = ++number});
      under_lease(on, on.post(webhooks + "/claim"), "finish", with_result);
    }
  };
  for (int round = 1; round <= 2; ++round) {
    std::array<std::future<void>, 8> workers;
    for (auto& each : workers) each = std::async(std::launch::async, review_until_killed);
    until([&] { return number > 50 * round; });
    on.kill();
    for (auto& each : workers) CHECK_THROWS(each.get());
    on.restart();
    const std::int64_t completed = on.get(webhooks).number("/totals/completed");
    until([&] { return on.get(publications).number("/totals/queued") == completed; });
    CHECK(on.get(publications).number("/totals/deduplicated") == 0);
  }
}

TEST_CASE("a result that is refused leaves its item leased") {
  const auto [body, problem] = GENERATE(table<std::string, std::string>(
      {{R"({"outcome":"completed","publish":{"lane":"webhooks","payload":1}})", "409 wrong_lane_kind"},
       {R"({"outcome":"completed","publish":{"lane":"nowhere","payload":1}})", "404 not_found"},
       {R"({"outcome":"completed","publish":{"lane":"publications"}})", "400 invalid_request"},
       {R"({"outcome":"retry","publish":{"lane":"publications","payload":1}})", "400 invalid_request"},
       {R"({"outcome":"completed","publish":{"lane":"publications","payload":")" + std::string(70'000, 'x') +
            "\"}}",
        "413 too_large"}}));
  const server on{"max_body = '64KiB'\n" + both_lanes};
  const std::string push = on.push({});
  const reply claim = on.post(webhooks + "/claim");
  CHECK(problem_in(under_lease(on, claim, "finish", body)) == problem);
  CHECK(on.item(push).text("/state") == "processing");
  CHECK(drain(on, publications).empty());
}

TEST_CASE("a result needs one item, a pull request, and a token that may enqueue there") {
  const server on{both_lanes + "[tokens.w]\nsecret = 'worker-secret-0123456789'\nscopes = ['work']"};
  const std::string alone = on.post(webhooks + "/items", R"({"payload":1})").text("/id");
  on.push({});
  const reply claim = on.post(webhooks + "/claim", R"({"max_items":2})");
  CHECK_THAT(under_lease(on, claim, "finish", with_result).text("/detail"), Contains("several items"));
  const auto result = [&](std::string_view more) {
    return fmt::format(
        R"({{"results":[{{"id":"{}","outcome":"completed","publish":{{"lane":"publications","payload":1{}}}}}]}})",
        alone, more);
  };
  CHECK_THAT(under_lease(on, claim, "finish", result("")).text("/detail"), Contains("no pull request"));
  const std::string named = result(R"(,"repository":"a/b","number":1,"subject":"S")");
  CHECK(fetch(on.api_url(), {"POST",
                             webhooks + "/leases/" + claim.text("/lease") + "/finish",
                             {{"Authorization", "Bearer worker-secret-0123456789"}},
                             named})
            .status == 403);
  CHECK(under_lease(on, claim, "finish", named).status == 200);
  CHECK(ids_in(on.get("/v1/items?lane=publications&key=A/B%231/S")).size() == 1);
}

TEST_CASE("lanes that get the same events publish under different subjects") {
  const server on{fmt::format(
      "sources.github = {{ secret = '{}', lanes = ['webhooks', 'security'] }}\n{}[lanes.security]",
      hook_secret, both_lanes)};
  on.push({});
  for (const char* lane : {"/v1/lanes/security/claim", "/v1/lanes/webhooks/claim"})
    under_lease(on, on.post(lane), "finish", with_result);
  std::vector<std::string> keys;
  for (const std::string& id : drain(on, publications)) keys.push_back(on.item(id).text("/key"));
  CHECK(keys == std::vector<std::string>{"acme/app#7/security", "acme/app#7"});
  CHECK_THAT(on.run({"explain", "acme/app#7"}).out, Contains("acme/app#7/security in lane publications"));
}

TEST_CASE("only a fence with a subject is forgotten", "[every-store]") {
  const server on{
      "[lanes.publications]\nkind = 'publication'\nretention = '1ms'\nremember = '1ms'\n[lanes.webhooks]"};
  publish(on, R"("lease_revision":9,"claim_generation":1)");
  publish(on, R"("lease_revision":9,"claim_generation":1,"subject":"s")");
  drain(on, publications);
  until([&] { return on.get(publications + "/lineage?key=acme/app%237/s").status == 404; });
  CHECK(publish(on, R"("lease_revision":1,"claim_generation":1,"subject":"s")").text("/status") == "queued");
  CHECK(publish(on, R"("lease_revision":1,"claim_generation":1)").text("/status") == "superseded");
}

TEST_CASE("a new revision is above those of other producers, also after a kill", "[every-store]") {
  server on;
  publish(on, R"("lease_revision":500,"claim_generation":1)");
  publish(on, R"("lease_revision":1000000000000000,"claim_generation":1,"subject":"s")");
  on.restart();
  on.push({});
  const std::int64_t revision = on.post(webhooks + "/claim").number("/items/0/lease_revision");
  CHECK((revision > 500 && revision < 600));
}

TEST_CASE("a lower generation takes over a failure only if nothing of its revision is published") {
  const bool published = GENERATE(false, true);
  const server on;
  publish(on, R"("lease_revision":5,"claim_generation":1,"run_id":1)");
  finish(on, on.post(publications + "/claim"), published ? "completed" : "release");
  publish(on, R"("lease_revision":5,"claim_generation":2,"run_id":2)");
  finish(on, on.post(publications + "/claim"), "failed");
  CHECK(publish(on, R"("lease_revision":5,"claim_generation":1,"run_id":2)").text("/status") == "superseded");
  CHECK(publish(on, R"("lease_revision":5,"claim_generation":1,"run_id":3)").text("/status") ==
        (published ? "superseded" : "reopened"));
}

TEST_CASE("a publication tells what it absorbed") {
  const server on;
  const std::string id = publish(on, R"("lease_revision":1,"claim_generation":1,"run_id":41)").text("/id");
  publish(on, R"("lease_revision":1,"claim_generation":1,"run_id":42)");
  const reply claim = on.post(publications + "/claim");
  publish(on, R"("lease_revision":1,"claim_generation":1,"run_id":43,"delivery_id":"late")");
  CHECK(on.item(id).text("/history/1/note") == "run 42 replaces run 41");
  CHECK_THAT(why(on, id),
             Contains("2 duplicates, and has the artifact of run 42. That of run 43 stands by."));
  under_lease(on, claim, "finish", R"({"outcome":"completed","error":"a warning"})");
  CHECK(on.item(id).text("/error") == "a warning");
  CHECK_THAT(on.run({"explain", "late"}).out, Contains("It was a duplicate of item " + id));
}

TEST_CASE("a late copy of a head that ran does not turn its status to skipped", "[every-store]") {
  const server on{"[lanes.statuses]\ngroup = '{/lane}'\n[lanes.webhooks]\noutcomes = 'statuses'"};
  on.push({.head = "a", .second = 2});
  drain(on);
  on.push({.head = "b", .second = 3});
  on.push({.head = "c", .second = 4});
  drain(on);
  on.push({.head = "a", .second = 1});
  on.post(webhooks + "/items", R"({"payload":1})");
  const std::vector<std::string> last = drain(on);
  const auto told = [&](const std::string& key) {
    const reply listed = on.get("/v1/items?lane=statuses&key=webhooks/" + key);
    return listed.text("/items/0/action") + ' ' + listed.text("/items/0/group");
  };
  until([&] { return told(last.at(0)) == "completed webhooks"; });
  CHECK(told("github:acme/app%237@a") == "completed webhooks");
  CHECK(told("github:acme/app%237@b") == "superseded webhooks");
  CHECK(told("github:acme/app%237@c") == "completed webhooks");
}

}  // namespace
}  // namespace headway::test
