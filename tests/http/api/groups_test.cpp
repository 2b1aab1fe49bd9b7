#include <future>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/support/server.hpp"

namespace headway::test {
namespace {

struct tenants {
  explicit tenants(const std::string& settings = "") : on{"[lanes.l]\ngroup = '{/tenant}'\n" + settings} {}

  std::string add(std::string_view tenant, std::string_view more = "") const {
    return on.post("/v1/lanes/l/items", fmt::format(R"({{{}"payload":{{"tenant":"{}"}}}})", more, tenant))
        .text("/id");
  }
  reply claim(std::string_view body = "{}") const { return on.post("/v1/lanes/l/claim", std::string{body}); }
  reply finish(const reply& claimed, std::string body = R"({"outcome":"completed"})") const {
    return on.post("/v1/lanes/l/leases/" + claimed.text("/lease") + "/finish", std::move(body));
  }
  std::string why(const std::string& id) const {
    return on.get("/v1/lanes/l/lineage?key=" + on.item(id).text("/key")).text("/focus/why/code");
  }

  server on;
};

TEST_CASE("what a rate has used, a hold and an override all outlast a kill", "[every-store]") {
  tenants lane{"groups.rated.rate = '1/1h'"};
  lane.add("rated");
  lane.finish(lane.claim());
  lane.add("held");
  REQUIRE(lane.finish(lane.claim(), R"({"outcome":"release","retry_in_ms":3600000,"hold":"group"})").status ==
          200);
  REQUIRE(lane.on.put("/v1/lanes/l/groups/a%2Fb", R"({"paused":true})").text("/limit") == "paused");
  const std::array waiting{lane.add("rated"), lane.add("held"), lane.add("a/b")};

  lane.on.restart();
  CHECK(lane.claim().text("/items") == "[]");
  CHECK(std::array{lane.why(waiting[0]), lane.why(waiting[1]), lane.why(waiting[2])} ==
        std::array<std::string, 3>{"rate", "held", "paused"});
  CHECK_THAT(lane.on.get("/metrics").body,
             Catch::Contains(R"(headway_limited_items{lane="l",limit="held"} 2)"));
  CHECK(lane.on.run({"check", "--config", "headway.toml"}).status == 0);

  lane.on.post("/v1/lanes/l/resume");
  lane.on.restart();
  CHECK(lane.claim().text("/items/0/id") == waiting[1]);
}

TEST_CASE("a waiting claim is woken by whatever lifts a limit", "[every-store]") {
  const tenants lane{"max_running = 1\nrate = '1/50ms'"};
  lane.add("a");
  const std::string second = lane.add("b");
  const reply first = lane.claim();
  CHECK(lane.why(second) == "max_running");
  auto waiting = std::async(std::launch::async, [&] { return lane.claim(R"({"wait_ms":30000})"); });
  lane.finish(first, R"({"outcome":"retry","retry_in_ms":100,"hold":"lane"})");
  CHECK(waiting.get().text("/items/0/id") == second);
}

TEST_CASE(
    "a priority moves an item within its group, and a successor keeps the place of what it superseded") {
  const tenants lane;
  lane.add("a", R"("key":"k","version":1,)");
  const std::string late = lane.add("a", R"("priority_ms":-60000,)");
  const std::string label = lane.add("a", R"("key":"k",)");
  const std::string other = lane.add("a");
  const std::string newest = lane.add("a", R"("key":"k","version":2,)");
  const std::string urgent = lane.add("a", R"("priority_ms":60000,)");
  for (const std::string& expected : {urgent, label, newest, other, late}) {
    const reply claimed = lane.claim();
    CHECK(claimed.text("/items/0/id") == expected);
    lane.finish(claimed);
  }
}

TEST_CASE("an operator lists, limits and cancels by group") {
  tenants lane;
  for (const char* tenant : {"", "small", "large", "large", "large"})
    lane.add(tenant, fmt::format(R"("key":"{}-pr",)", tenant));
  lane.on.restart();
  CHECK_THAT(lane.on.run({"groups", "l"}).out,
             Catch::Matches(R"(GROUP.*\nlarge +3 +0 .*\n\(none\) +1 .*\nsmall +1 .*\n)"));
  CHECK(lane.on.get("/v1/lanes/l/groups?limit=1&cursor=large").text("/next") == "small");

  lane.on.run({"groups", "l", "large", "--weight", "3"});
  lane.on.run({"groups", "l", "large", "--rate", "20/1h"});
  CHECK(lane.on.get("/v1/lanes/l/groups?cursor=large").text("/groups/0/overrides") ==
        R"({"weight":3,"rate":"20/1h"})");
  CHECK(lane.on.get("/v1/items?group=large").json().at("items").as_array().size() == 3);
  CHECK(lane.on.run({"cancel", "--all", "pending", "--lane", "l", "--group", "large"}).out ==
        "Cancelled 3 pending items.\n");
  lane.on.run({"groups", "l", "large", "--reset"});
  CHECK(lane.on.get("/v1/lanes/l/groups?cursor=large").text("/groups/0/name") == "small");
}

TEST_CASE("pages of groups go by backlog and then by age, or by age alone") {
  const tenants lane;
  for (const char* tenant : {"d", "b", "e", "a", "c", "c", "c", "a"}) lane.add(tenant);
  const auto in_pages = [&](std::string_view sort) {
    std::string names;
    for (int skipped = 0; skipped < 8; skipped += 2) {
      const boost::json::value page =
          lane.on.get(fmt::format("/v1/lanes/l/groups?sort={}&limit=2&cursor={}", sort, skipped)).json();
      for (const auto& group : page.at("groups").as_array()) names += group.at("name").as_string().c_str();
    }
    return names;
  };
  CHECK(in_pages("waiting") == "cadbe");
  CHECK(in_pages("oldest") == "dbeac");
}

TEST_CASE("a wrong limit, priority or hold is refused by its name") {
  const tenants lane;
  for (const char* name : {"weight", "max_running", "burst", "rate", "paused"})
    CHECK_THAT(lane.on.put("/v1/lanes/l/groups/a", fmt::format(R"({{"{}":0}})", name)).text("/detail"),
               Catch::StartsWith(name));
  CHECK(lane.on.post("/v1/lanes/l/items", R"({"priority_ms":86400001,"payload":1})").status == 400);
  lane.add(std::string(100'000, 'x'));
  const reply claimed = lane.claim();
  CHECK(claimed.text("/items/0/group").size() == 256);
  CHECK_THAT(lane.finish(claimed, R"({"outcome":"release","hold":"group"})").text("/detail"),
             Catch::StartsWith("hold"));
}

}  // namespace

}  // namespace headway::test
