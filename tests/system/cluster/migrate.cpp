#include <catch2/catch.hpp>

#include "tests/system/cluster/nodes.hpp"

namespace headway::test {
namespace {

/// All that the API says of the store, but for the ages that it works out from the clock.
std::string contents_of(const server& node) {
  const reply items = node.get("/v1/items");
  const reply lane = node.get("/v1/lanes/webhooks");
  return items.text("/items/0/history") + items.text("/items/1/history") + lane.text("/depth") +
         lane.text("/totals") + node.get("/v1/items/" + items.text("/items/0/id") + "/body").body;
}

}  // namespace

using Catch::Contains;

TEST_CASE("a store goes into PostgreSQL and comes back, leases and all") {
  const std::string url = shared_postgres().new_database();
  const run_options url_in_variable{.variables = {{"STORE", url}}};
  server local{server_options{.store = ""}};
  const std::string leased = local.push({.number = 1});
  const std::string finish =
      "/v1/lanes/webhooks/leases/" + local.post("/v1/lanes/webhooks/claim").text("/lease") + "/finish";
  local.push({.number = 2});
  const std::string original = contents_of(local);
  CHECK_THAT(local.run({"migrate", "data", url}).err, Contains("in use"));
  local.stop();

  const run_result there = local.run({"migrate", "data", "env:STORE"}, url_in_variable);
  INFO(there.err);
  REQUIRE(there.status == 0);
  CHECK_THAT(there.out,
             Contains("webhooks: 1 pending, 1 processing") && !Contains(std::string{database_password}));
  CHECK(sql(url, "select state from headway.items where id = " + leased) == "processing");

  server node{server_options{.store = url}};
  CHECK(contents_of(node) == original);
  CHECK(node.post(finish, R"({"outcome": "completed"})").status == 200);
  node.push({.number = 3});
  const std::string changed = contents_of(node);
  CHECK_THAT(local.run({"migrate", url, "elsewhere"}).err, Contains("stop every node"));
  node.stop();

  CHECK_THAT(local.run({"migrate", "data", url}).err, Contains("already holds a store"));
  CHECK_THAT(local.run({"migrate", url, "data"}).err, Contains("--replace"));
  REQUIRE(local.run({"migrate", url, "data", "--replace"}).status == 0);
  CHECK(local.run({"migrate", "data", url, "--replace"}).status == 0);
  local.restart();
  CHECK(contents_of(local) == changed);
}

TEST_CASE("a running cluster can be checked and backed up, and a stopped or killed one restored") {
  nodes alone{1};
  server& node = alone.all.front();
  const std::string kept = node.push({.number = 1});
  const auto run = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--config", "headway.toml"});
    return node.run(arguments, {.variables = {{"GITHUB_WEBHOOK_SECRET", std::string{hook_secret}}}});
  };
  const std::vector<std::string> restore{"restore", "saved", "--replace"};
  CHECK(run({"check"}).status == 0);
  REQUIRE(run({"backup", "saved"}).status == 0);
  node.push({.number = 2});
  CHECK_THAT(run(restore).err, Contains("stop every node"));
  if (GENERATE(false, true))
    node.kill();
  else
    node.stop();
  CHECK(run(restore).status == 0);
  CHECK(sql(alone.url, "select id from headway.items") == kept);
}

TEST_CASE("a mistyped source is refused, and nothing is made or replaced") {
  const temp_folder folder;
  const std::string url = shared_postgres().new_database();
  const auto migrate = [&](const std::string& from, const std::string& to) {
    const run_result ended = run_headway({"migrate", from, to, "--replace"}, {.folder = folder.path()});
    CHECK(ended.status != 0);
    return ended.err;
  };
  CHECK_THAT(migrate("no-such-folder", url), Contains("no-such-folder"));
  CHECK_THAT(migrate(url, "data"), Contains("holds no Headway store"));
  CHECK_THAT(migrate("postgre://me:hunter2@127.0.0.1/db", "data"), Contains("FROM") && !Contains("hunter2"));
  CHECK(std::filesystem::is_empty(folder.path()));
  CHECK(sql(url, "select count(*) from pg_namespace where nspname = 'headway'") == "0");
}

}  // namespace headway::test
