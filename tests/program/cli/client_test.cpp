// How every client command finds its server and its token.
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "http/wire/problem.hpp"
#include "tests/program/worker/fake_bot.hpp"
#include "tests/support/server.hpp"
#include "tools/headway/client/api.hpp"

namespace headway::test {

TEST_CASE("a local data folder's token is used, however it was saved") {
  const server headway;
  const run_options no_token{.variables = {{"HEADWAY_TOKEN", ""}}};
  CHECK_THAT(headway.run({"reconcile"}, no_token).err,
             Catch::Contains("needs a token: headway-data/api.token cannot be read"));

  create_directory(headway.folder() / "headway-data");
  write_file(headway.folder() / "headway-data/api.token", fmt::format("\uFEFF{} \r\n", api_token));
  CHECK(headway.run({"reconcile"}, no_token).status == 0);
  CHECK(headway.run({"reconcile", "--data", "elsewhere"}, no_token).status == 1);
}

TEST_CASE("a local data folder's token is never given to another machine") {
  const temp_folder data;
  write_file(data.path() / "api.token", "local-token");
  const auto sends_token = [&](const char* url) {
    return client::find_endpoint({.api = url, .data = data.path()}).token == "local-token";
  };
  unsetenv("HEADWAY_TOKEN");  // NOLINT(concurrency-mt-unsafe): the test has one thread.
  for (const char* url : {"http://127.0.0.1:8081/", "localhost:8081", "http://[::1]:8081"})
    CHECK(sends_token(url));
  for (const char* url : {"https://headway.example", "http://localhost.example", "http://127.0.0.1.example",
                          "http://192.0.2.1:8081"})
    CHECK_FALSE(sends_token(url));
}

TEST_CASE("a failed call ends the command with its cause and the remedy") {
  server headway;
  CHECK_THAT(headway.run({"reconcile"}, {.variables = {{"HEADWAY_TOKEN", "wrong"}}}).err,
             Catch::Contains("does not know the token: the token came from HEADWAY_TOKEN"));
  CHECK_THAT(headway.run({"reconcile", "--lane", "nowhere"}).err, Catch::Contains("nowhere"));
  CHECK_THAT(headway.run({"reconcile", "--api", "ftp://127.0.0.1"}).err,
             Catch::Contains("--api is not a URL"));
  headway.kill();
  const run_result away = headway.run({"status"});
  CHECK(away.status == 1);
  CHECK_THAT(away.err, Catch::Contains("start `headway serve`"));
}

TEST_CASE("a listing goes on past pages in which the server has found nothing") {
  const server headway;
  const fake_bot api{[](const http::request& asked) {
    return http::json_response(200, asked.target.contains("cursor=7")
                                        ? R"({"items":[{"id":"5","key":"rare"}],"next":null})"
                                        : R"({"items":[],"next":"7"})");
  }};
  CHECK_THAT(headway.run({"items", "--group", "g", "--api", api.url()}).out, Catch::Contains("rare"));
}

TEST_CASE("names and values stay text in a request's target") {
  CHECK(client::lane_path("a/b c", "/claim") == "/v1/lanes/a%2Fb%20c/claim");
  CHECK(client::query({{"key", "acme/app#7&x=+"}, {"state", ""}, {"limit", "5"}}) ==
        "?key=acme%2Fapp%237%26x%3D%2B&limit=5");
}

TEST_CASE("calls go through the environment's proxy, except to loopback and what NO_PROXY names") {
  const server headway;
  const fake_bot proxy{[](const http::request& asked) {
    return http::problem(
        {refusal_code::forbidden, "the proxy got " + asked.method + ' ' +
                                      std::string{http::find_header(asked.headers, "Host").value_or("")}});
  }};
  const std::string port = headway.api_url().substr(headway.api_url().rfind(':'));
  const auto status = [&](const std::string& api, const char* no_proxy = "") {
    return headway.run({"status", "--api", api + port}, {.variables = {{"http_proxy", proxy.url()},
                                                                       {"HTTPS_PROXY", proxy.url()},
                                                                       {"https_proxy", ""},
                                                                       {"NO_PROXY", no_proxy},
                                                                       {"no_proxy", ""}}});
  };
  CHECK_THAT(status("http://api.localhost").err, Catch::Contains("the proxy got GET api.localhost"));
  CHECK_THAT(status("https://api.localhost").err, Catch::Contains("CONNECT") && Catch::Contains("403"));
  CHECK(status("http://api.localhost", "api.localhost").status == 0);
  CHECK(status("http://127.0.0.1").status == 0);
}

TEST_CASE("a list of items goes on past pages that have none") {
  const fake_bot api{[](const http::request& asked) {
    return http::response{.body = asked.target.ends_with("&cursor=9") ? R"({"items": [{"key": "far back"}]})"
                                                                      : R"({"items": [], "next": "9"})"};
  }};
  CHECK_THAT(run_headway({"items", "--group", "rare", "--api", api.url()}).out, Catch::Contains("far back"));
}

}  // namespace headway::test
