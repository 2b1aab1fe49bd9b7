#include <catch2/catch.hpp>

#include "tests/http/api/requests.hpp"

namespace headway::test {

TEST_CASE("a burst of webhooks is one run, also across a kill", "[every-store]") {
  server headway;
  const std::string c = headway.push({"C", 3});
  const std::string a = headway.push({"A", 1});
  headway.restart();
  const std::string b = headway.push({"B", 2});

  CHECK(drain(headway) == std::vector{c});
  CHECK(headway.item(a).text("/superseded_by") == c);
  CHECK(headway.item(b).text("/reason") == "newer_version");
  CHECK(headway.get(webhooks).text("/totals/superseded") == "2");
  CHECK(headway.get(webhooks + "/coverage?key=github:acme/app%237&head=C").body ==
        R"({"covered":true,"current":true})");
}

TEST_CASE("a payload reaches the worker with its numbers and escapes untouched", "[every-store]") {
  const server headway;
  const std::string payload = R"({"id":123456789012345678901234567890, "text":"\ud83d \u001B"})";
  const reply queued = headway.hook("\xEF\xBB\xBF" + payload, "star");
  CHECK(headway.get("/v1/items/" + queued.text("/id") + "/body").body == "\xEF\xBB\xBF" + payload);
  CHECK_THAT(headway.post(webhooks + "/claim").body, Catch::Contains("\"payload\":" + payload));

  headway.post(webhooks + "/items", R"({"payload": )" + payload + "}");
  CHECK_THAT(headway.post(webhooks + "/claim").body, Catch::Contains("\"payload\":" + payload));
}

TEST_CASE("a delivery id is known whatever key it comes with", "[every-store]") {
  const server headway;
  const reply first = headway.post(webhooks + "/items", R"({"delivery_id":"d","payload":1})");
  const reply again = headway.post(webhooks + "/items", R"({"delivery_id":"d","key":"other","payload":2})");
  CHECK(again.text("/status") == "duplicate");
  CHECK(again.text("/id") == first.text("/id"));
  CHECK(again.text("/key") == first.text("/key"));
  CHECK(headway.hook(pull_request{}.json(), "pull_request", "d").text("/status") == "queued");
}

TEST_CASE("an item without a key stands alone, whatever keys producers count up to", "[every-store]") {
  const server headway;
  for (int n = 1; n <= 20; ++n)
    headway.post(webhooks + "/items", fmt::format(R"({{"key":"alone:{}","version":2,"payload":1}})", n + 10));
  headway.post(webhooks + "/items", R"({"version":1,"payload":1})");
  CHECK(ids_in(headway.post(webhooks + "/claim", R"({"max_items":256})")).size() == 21);
}

TEST_CASE("a key at the limit is a lineage like any other", "[every-store]") {
  const server headway;
  const auto post = [&](char last, int version) {
    return headway.post(webhooks + "/items", fmt::format(R"({{"key":"{}{}","version":{},"payload":null}})",
                                                         std::string(1023, 'k'), last, version));
  };
  post('a', 1);
  const std::vector newest{post('a', 2).text("/id"), post('b', 1).text("/id")};
  CHECK(drain(headway) == newest);
}

TEST_CASE("a bad request names its field and stores nothing", "[every-store]") {
  const server headway;
  const auto [path, body, problem,
              named] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"/items", "{", "400 invalid_json", "byte"},
      {"/items", "[]", "400 invalid_request", "object"},
      {"/items", "", "400 invalid_request", "payload is required"},
      {"/items", R"({"paylod":1})", "400 invalid_request", "paylod"},
      {"/items", R"({"payload":1,"payload":2})", "400 invalid_request", "twice"},
      {"/items", R"({"payload":1,"version":1.5})", "400 invalid_request", "version"},
      {"/items", R"({"payload":1,"role":"boss"})", "400 invalid_request", "replaceable"},
      {"/items", R"({"payload":1,"key":")" + std::string(1025, 'k') + "\"}", "400 invalid_request", "1024"},
      {"/items", R"({"payload":)" + std::string(200, '[') + std::string(200, ']') + "}", "400 invalid_json",
       "128"},
      {"/claim", R"({"max_items":257})", "400 invalid_request", "256"},
      {"/claim", R"({"lease_ms":"1s"})", "400 invalid_request", "lease_ms"},
      {"/leases/x/finish", R"({"results":[]})", "400 invalid_request", "results"},
      {"/publications", "{}", "409 wrong_lane_kind", "coalescing"},
      {"/nothing", "{}", "404 not_found", "route"},
  }));
  const reply refused = headway.post(webhooks + path, body);
  CHECK(problem_in(refused) == problem);
  CHECK_THAT(refused.text("/detail"), Catch::Contains(named));
  CHECK(headway.get(webhooks).text("/totals/queued") == "0");
}

TEST_CASE("webhooks that are refused or ignored leave a trace in the log, which a flood cannot fill",
          "[every-store]") {
  const server headway;
  for (int times = 0; times < 3; ++times)
    CHECK(fetch(headway.hook_url(), {"POST", "/hooks/github?hunter2", {}, "{}"}).status == 401);
  headway.hook("{}", "ping", "d-1");
  headway.await_log("ignored delivery d-1: ping");
  const std::string log = headway.log();
  const std::string refused = "refused a webhook for /hooks/github (bad_signature";
  CHECK_THAT(log, Catch::Contains(refused) && !Catch::Contains("hunter2"));
  CHECK(log.find(refused) == log.rfind(refused));
}

}  // namespace headway::test
