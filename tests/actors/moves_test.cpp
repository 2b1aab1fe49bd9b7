// A lineage goes to another lane while other things are under way.
#include <catch2/catch.hpp>

#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

engine_options with_a_new_lane() {
  engine_options options = usual_options();
  lane_policy added = options.lanes.front();
  added.name = {"new"};
  options.lanes.push_back(added);
  return options;
}

/// Later requests go to the new lane.
void move_to_new_lane(rig& r, const std::string& key) {
  r.submit(key, rules::take_over{std::exchange(r.work, {"new"})});
}

}  // namespace

TEST_CASE("a redelivery whose item is moved away meanwhile stays under the key that it was sent to") {
  rig r{with_a_new_lane()};
  r.add("first", comment("A"));
  r.server.hold(store_actor::writer);
  const auto again = r.submit("second", comment("A"));
  move_to_new_lane(r, "first");
  r.server.hold(std::nullopt);
  r.server.run();
  CHECK(again.get().key.value == "second");
}

TEST_CASE("a claim after a move has a new revision, above all that either lane has issued") {
  rig r{with_a_new_lane()};
  r.add("pr", push("A", 1));
  const grant before = r.claim();
  REQUIRE(r.finish(before, outcome::release) == "pending");
  move_to_new_lane(r, "pr");
  CHECK(r.claim().items.at(0)->issued->lease_revision > before.items.at(0)->issued->lease_revision);
}

TEST_CASE("a once item that ran before a move is known again after its twin has been removed") {
  engine_options options = with_a_new_lane();
  options.lanes.back().retention = 20s;
  rig r{options};
  rules::enqueue apply = comment("apply");
  apply.facts.once = true;
  r.work = {"new"};
  const item_id twin = r.add("pr", apply);
  r.submit("pr", rules::cancel{twin});
  r.server.pass(15s);
  r.work = {"work"};
  r.add("pr", apply);
  r.finish(r.claim());
  move_to_new_lane(r, "pr");
  r.server.pass(11s);
  REQUIRE(r.state_of(twin) == "removed");
  CHECK(r.submit("pr", apply).get().status == rules::enqueue_status::duplicate);
}

}  // namespace headway::test
