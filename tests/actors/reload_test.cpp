// The engine takes other settings while it runs.
#include <catch2/catch.hpp>

#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

std::string reload(rig& r, const std::function<void(std::vector<lane_policy>&)>& change) {
  engine_settings next = usual_options();
  change(next.lanes);
  awaited<void> taken;
  r.server->reconfigure(next, taken.to_here());
  r.server.run();
  return taken.code();
}

TEST_CASE_METHOD(rig, "another limit holds at once, and a lease keeps its deadline") {
  for (const std::string key : {"1", "2"}) add(key, comment(key));
  const grant held = claim();
  server.pass(4s);
  REQUIRE(reload(*this, [](auto& lanes) { lanes.front().own_limits.max_running = 1; }) == "ok");
  const auto waiting = ask({.wait = {5s}});
  CHECK(!waiting.answered());
  REQUIRE(reload(*this, [](auto&) {}) == "ok");
  CHECK(names_in(waiting.get()) == strings{"2"});
  CHECK(supervisor().leases.front().expires_in == 6s);
  CHECK(finish(held) == "completed");
}

TEST_CASE_METHOD(rig, "a debounce that is dropped frees what waited for it, also without an actor") {
  reload(*this, [](auto& lanes) { lanes.front().debounce = 100s; });
  add("pr", push("A", 1));
  if (GENERATE(false, true)) server.pass(40s);
  CHECK(claim().items.empty());
  reload(*this, [](auto&) {});
  CHECK(names_in(claim()) == strings{"A"});
}

TEST_CASE_METHOD(rig, "a lineage's news outlasts a reload that is followed by a failed read") {
  server.hold(store_actor::writer);
  const auto first = submit("pr", push("A", 1));
  const auto second = submit("pr", push("B", 2));
  reload(*this, [](auto& lanes) { lanes.front().max_attempts = 4; });
  while (seen->commits == 0) server.step();
  // The lineage has not yet heard of that commit when the lane takes its new policy.
  while (server->find_lane(work)->max_attempts != 4) server.step(server.runnable() - 1);
  server.faults.read_fails = [] { return true; };
  server.hold(std::nullopt);
  server.run();
  server.faults = {};
  CHECK(first.code() == "ok");
  CHECK(second.code() == "unavailable");
  CHECK(names_in(claim()) == strings{"A"});
}

TEST_CASE_METHOD(rig, "what was read before a reload is read again, and serves no other request") {
  const item_id one = add("pr", comment("A"));
  const item_id other = add("pr", comment("B"));
  server.hold(store_actor::reader);
  const auto first = submit("pr", rules::park{one});
  reload(*this, [](auto& lanes) { lanes.front().max_attempts = 4; });
  const auto second = submit("pr", rules::park{other});
  // The first item is read, and then the lineage cannot be loaded under its new policy.
  server.faults.read_fails = [reads = 0]() mutable { return ++reads == 2; };
  server.hold(std::nullopt);
  server.run();
  CHECK(first.code() == "unavailable");
  CHECK(second.code() == "ok");
}

TEST_CASE_METHOD(rig, "another order holds for what is waiting already") {
  add("pr", push("B", 2));
  add("pr", push("A", 1));
  reload(*this, [](auto& lanes) { lanes.front().order = lane_order::arrival; });
  CHECK(names_in(claim()) == strings{"A"});
}

TEST_CASE_METHOD(rig, "a lane that is removed hands out nothing, takes its reports, and can come back") {
  for (const std::string key : {"1", "2"}) add(key, comment(key));
  const grant held = claim();
  REQUIRE(reload(*this, [](auto& lanes) { lanes.front().name = {"other"}; }) == "ok");
  CHECK(claim().items.empty());
  CHECK(finish(held) == "completed");
  reload(*this, [](auto&) {});
  CHECK(names_in(claim()) == strings{"2"});
}

TEST_CASE_METHOD(rig, "settings that cannot be taken whole change nothing") {
  add("pr", push("A", 1));
  CHECK(reload(*this, [](auto& lanes) {
          lanes.front().kind = lane_kind::publication;
          lanes.insert(lanes.begin(), {.name = {"new"}});
        }) != "ok");
  server.faults.write = [](auto) { return write_fate::refused; };
  CHECK(reload(*this, [](auto& lanes) { lanes = {{.name = {"new"}}}; }) == "store_full");
  server.faults = {};
  CHECK(server->find_lane({"new"}) == nullptr);
  CHECK(names_in(claim()) == strings{"A"});
}

}  // namespace

}  // namespace headway::test
