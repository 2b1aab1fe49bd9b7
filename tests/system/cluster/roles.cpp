// Nodes at rest: any of them will do, and each says what it is.
#include <future>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "http/wire/url.hpp"
#include "tests/support/loopback.hpp"
#include "tests/system/cluster/nodes.hpp"

namespace headway::test {

using Catch::Contains;

TEST_CASE("a standby takes requests on both ports, under the same guards") {
  nodes pair{2};
  const server& standby = pair.with_role("standby");
  const std::string body = pull_request{}.json() + std::string(2 << 20, ' ');
  const reply accepted = standby.hook(body);
  REQUIRE(accepted.status == 202);
  CHECK(pair.with_role("active").state(accepted.text("/id")) == "pending");
  const bool intact = standby.get("/v1/items/" + accepted.text("/id") + "/body").body == body;
  CHECK(intact);

  const header_list unsigned_hook{{"X-GitHub-Event", "push"}, {"X-GitHub-Delivery", "d"}};
  CHECK(fetch(standby.hook_url(), {"POST", "/hooks/github", unsigned_hook, "{}"}).text("/code") ==
        "bad_signature");
  CHECK(fetch(standby.api_url(), {"GET", "/v1/lanes"}).status == 401);
  CHECK(fetch(standby.api_url(), {"GET", "/metrics"}).status == 401);
  CHECK(standby.post("/hooks/github").status == 404);

  const header_list as_if_passed_on{{"Authorization", "Bearer " + std::string{api_token}},
                                    {"Headway-Node", sql(pair.url, "select holder from headway.claim")},
                                    {"Headway-Port", "api"}};
  for (const server& each : pair.all)
    CHECK(fetch(each.hook_url(), {"GET", "/v1/lanes", as_if_passed_on}).status == 404);
}

TEST_CASE("a node that could not take over does not stand by, and each node reloads its own file") {
  nodes pair{2};
  server& standby = pair.with_role("standby");
  const std::string other_kind = "[lanes.webhooks]\n[lanes.publications]";
  standby.rewrite(other_kind);
  CHECK_THAT(standby.post("/v1/reload").text("/detail"), Contains("cannot become a coalescing lane"));

  standby.rewrite("[lanes.webhooks]\n[lanes.added]");
  CHECK(standby.post("/v1/reload").status == 200);
  CHECK(standby.get("/v1/lanes/added").status == 404);
  pair.with_role("active").stop();
  CHECK(pair.with_role("active").get("/v1/lanes/added").status == 200);

  const server_options wrong{.toml = "[lanes.webhooks]\n[lanes.added]\nkind = 'publication'",
                             .store = pair.url};
  CHECK_THROWS_WITH(server{wrong}, Contains("cannot stand by: lane added"));
}

TEST_CASE("a standby delivers a held webhook whose sender has hung up") {
  nodes pair{2};
  server& active = pair.with_role("active");
  const server& standby = pair.with_role("standby");
  active.kill();
  const std::string body = pull_request{}.json();
  {
    const raw_socket sender{http::parse_url(standby.hook_url())->server.port};
    sender.send(fmt::format(
        "POST /hooks/github HTTP/1.1\r\nX-GitHub-Event: pull_request\r\nX-GitHub-Delivery: held\r\n"
        "X-Hub-Signature-256: sha256={}\r\nContent-Length: {}\r\n\r\n{}",
        to_hex(http::hmac_sha256(hook_secret, {body})), body.size(), body));
  }
  until([&] { return standby.get("/v1/items?delivery_id=held").text("/items/0/state") == "pending"; });
  CHECK(standby.get("/v1/lanes/webhooks").number("/totals/queued") == 1);
}

TEST_CASE("roles show in the metrics and the status, and lanes are counted once") {
  nodes pair{2};
  const server& active = pair.with_role("active");
  const server& standby = pair.with_role("standby");
  standby.push({});

  CHECK_THAT(active.get("/metrics").body, Contains("headway_node_role{role=\"active\"} 1") &&
                                              Contains("headway_queued_total{lane=\"webhooks\"} 1"));
  CHECK_THAT(standby.get("/metrics").body, Contains("headway_node_role{role=\"standby\"} 1") &&
                                               Contains("headway_node_passed_on_total 1") &&
                                               !Contains("headway_queued_total"));
  until([&] { return !standby.get("/v1/nodes").text("/nodes/1").empty(); });
  const reply listed = standby.get("/v1/nodes");
  for (const std::string each : {"/nodes/0", "/nodes/1"})
    CHECK(listed.text(each + "/role") ==
          (listed.text(each + "/advertise") == active.api_url() ? "active" : "standby"));
  CHECK_THAT(standby.run({"status"}).out, Contains(active.api_url()) && Contains("standby"));
  CHECK_THAT(active.log() + standby.log(), !Contains(std::string{database_password}));
}

TEST_CASE("a lane's command runs on the active node only, and moves with the role") {
  nodes pair{2, shared_postgres(), "[lanes.webhooks]\ncommand = ['sh', '-c', 'echo $HEADWAY_HEAD >> ran']"};
  server& first = pair.with_role("active");
  const server& second = pair.with_role("standby");
  for (const char* head : {"A", "B"}) {
    const std::string id = second.push({.head = head, .number = *head});
    until([&] { return second.state(id) == "completed"; });
  }
  REQUIRE(first.stop() == 0);
  const std::string id = second.push({.head = "C"});
  until([&] { return second.state(id) == "completed"; });
  CHECK(read_file(first.folder() / "ran") == "A\nB\n");
  CHECK(read_file(second.folder() / "ran") == "C\n");
}

TEST_CASE("a standby that stops ends the long polls that it passed on") {
  nodes pair{2};
  server& standby = pair.with_role("standby");
  auto waiting = std::async(
      std::launch::async, [&] { return standby.post("/v1/lanes/webhooks/claim", R"({"wait_ms": 60000})"); });
  const server& active = pair.with_role("active");
  until([&] { return active.get("/metrics").body.contains("headway_waiting_claims{lane=\"webhooks\"} 1"); });
  CHECK(standby.stop() == 0);
  CHECK(waiting.get().status == 503);
}

TEST_CASE("a standby that could not run a job says so before it has to take over") {
  nodes pair{2};
  server& standby = pair.with_role("standby");
  standby.rewrite(R"(sources.gitea = { secret = 's', api = { url = 'http://127.0.0.1:1', token = 't' } }
                     jobs.plan = { run = 'true', repositories = ['acme/*'], readable = ['/no/such/tools'] })");
  CHECK_THAT(standby.post("/v1/reload").text("/detail"), Contains("jobs.plan: cannot show /no/such/tools"));
}

TEST_CASE("a node that cannot be one says why, and does not start") {
  std::string url = shared_postgres().new_database();
  const auto start = [&](server_options options) {
    options.store = url;
    const server started{std::move(options)};
  };
  CHECK_THROWS_WITH(start({.toml = "[sources.ci]\nprovider = 'github'"}), Contains("sources.ci.secret"));
  CHECK_THROWS_WITH(start({.toml = "[lanes.webhooks]\ncommand = ['no-such-program']"}),
                    Contains("no-such-program"));

  server earlier{server_options{.store = url}};
  earlier.push({});
  earlier.stop();
  CHECK_THROWS_WITH(start({.toml = "[lanes.webhooks]\nkind = 'publication'"}),
                    Contains("cannot become a publication"));

  url.replace(url.find(database_password), database_password.size(), "hunter2");
  CHECK_THROWS_WITH(start({}), Contains("password authentication failed") && !Contains("hunter2"));
}

}  // namespace headway::test
