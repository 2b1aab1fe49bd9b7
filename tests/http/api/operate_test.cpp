#include <catch2/catch.hpp>

#include "tests/http/api/requests.hpp"

namespace headway::test {

TEST_CASE("items are listed newest first, by page and by filter", "[every-store]") {
  const server headway;
  const std::string a = headway.push({"aaa111", 1});
  const std::string b = headway.hook(pull_request{"bbb222", 2}.json(), "pull_request", "guid").text("/id");
  const std::string c = headway.push({.head = "ccc333", .number = 8});
  finish(headway, headway.post(webhooks + "/claim"));

  const reply first = headway.get("/v1/items?lane=&limit=2");
  CHECK(ids_in(first) == std::vector{c, b});
  const reply last = headway.get("/v1/items?limit=2&cursor=" + first.text("/next"));
  CHECK(ids_in(last) == std::vector{a});
  CHECK(last.text("/next") == "null");

  CHECK(ids_in(headway.get("/v1/items?key=github%3Aacme%2Fapp%237")) == std::vector{b, a});
  CHECK(ids_in(headway.get("/v1/items?lane=webhooks&state=superseded")) == std::vector{a});
  CHECK(ids_in(headway.get("/v1/items?delivery_id=guid")) == std::vector{b});
  CHECK(ids_in(headway.get("/v1/items?head=ccc")) == std::vector{c});
  CHECK(ids_in(headway.get("/v1/items?lane=publications")).empty());
  CHECK(problem_in(headway.get("/v1/items?stat=failed")) == "400 invalid_request");
  CHECK(problem_in(headway.get("/v1/items/nonsense")) == "404 not_found");
}

TEST_CASE("a pause outlasts a restart", "[every-store]") {
  server headway;
  CHECK(headway.post(webhooks + "/pause").text("/paused") == "true");
  const std::string id = headway.push({});
  headway.restart();
  CHECK(drain(headway).empty());
  headway.post(webhooks + "/resume");
  CHECK(drain(headway) == std::vector{id});
}

TEST_CASE("failed items are retried in bounded passes, and only when asked to apply", "[every-store]") {
  const server headway;
  for (int number = 1; number <= 3; ++number)
    CHECK(headway.post("/v1/items/" + headway.push({.number = number}) + "/cancel").text("/state") ==
          "failed");

  CHECK(headway.post(webhooks + "/retry", R"({"state":"failed"})").number("/eligible") == 3);
  CHECK(headway.post(webhooks + "/retry", R"({"since":"2999-01-01T00:00:00Z"})").number("/eligible") == 0);
  CHECK(drain(headway).empty());

  const reply first = headway.post(webhooks + "/retry", R"({"apply":true,"max_items":2})");
  CHECK(first.number("/changed") == 2);
  const reply last = headway.post(webhooks + "/retry",
                                  fmt::format(R"({{"apply":true,"cursor":"{}"}})", first.text("/next")));
  CHECK(last.number("/changed") == 1);
  CHECK(last.text("/next") == "null");
  CHECK(drain(headway).size() == 3);
}

TEST_CASE("a pass changes a lineage's items together, and none of them twice", "[every-store]") {
  const server headway;
  const std::string covered = headway.push({"A", 1});
  const std::string other = headway.push({.number = 8});
  headway.push({"B", 2});
  const auto pass = [&](const std::string& verb, const std::string& cursor = {}) {
    return headway.post(webhooks + verb,
                        fmt::format(R"({{"apply":true,"max_items":1,"cursor":"{}"}})", cursor));
  };
  const reply cancelled = pass("/cancel");
  CHECK(cancelled.number("/changed") == 2);
  CHECK(headway.state(covered) == "failed");
  CHECK(pass("/cancel", cancelled.text("/next")).text("/sample/0/id") == other);

  const reply retried = pass("/retry");
  CHECK(retried.number("/changed") == 2);
  headway.post("/v1/items/" + covered + "/cancel");
  const reply last = pass("/retry", retried.text("/next"));
  CHECK(last.text("/sample/0/id") == other);
  CHECK(last.text("/next") == "null");
  CHECK(problem_in(pass("/retry", "1.2")) == "400 invalid_request");
  CHECK(pass("/retry", covered).number("/changed") == 0);
  CHECK(pass("/retry", other).text("/sample/0/id") == covered);
}

TEST_CASE("a token reaches only its scopes and its lanes", "[every-store]") {
  const server headway{R"(
    [tokens.reader]
    secret = "reader-token-0123456789"
    scopes = ["read"]
    lanes = ["publications"])"};
  const std::string id = headway.push({});
  const auto as_reader = [&](const std::string& method, const std::string& path) {
    return fetch(headway.api_url(), {method, path, {{"Authorization", "bearer reader-token-0123456789"}}});
  };
  CHECK(as_reader("GET", publications).status == 200);
  CHECK(as_reader("GET", "/v1/lanes").json().at("lanes").as_array().size() == 1);
  CHECK(ids_in(as_reader("GET", "/v1/items")).empty());
  for (const std::string& path :
       {webhooks, "/v1/items/" + id, "/v1/items/" + id + "/body", std::string{"/v1/items?lane=webhooks"}})
    CHECK(problem_in(as_reader("GET", path)) == "403 forbidden");
  CHECK(problem_in(as_reader("POST", publications + "/claim")) == "403 forbidden");
  CHECK(problem_in(fetch(headway.api_url(), {"GET", "/v1/lanes"})) == "401 unauthorized");
  CHECK(problem_in(fetch(headway.hook_url(), {"GET", "/v1/lanes"})) == "404 not_found");
}

TEST_CASE("an open server obeys this machine, but no other site's page", "[every-store]") {
  const server headway{server_options{.flags = {"--open"}}};
  const auto pause_with = [&](header_list headers) {
    return fetch(headway.api_url(), {"POST", webhooks + "/pause", std::move(headers)}).status;
  };
  CHECK(pause_with({}) == 200);
  CHECK(pause_with({{"Origin", headway.api_url()}}) == 200);
  CHECK(pause_with({{"Origin", "https://example.com"}}) == 403);
  CHECK(pause_with({{"Origin", "null"}}) == 403);
}

}  // namespace headway::test
