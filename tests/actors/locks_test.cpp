// Items of one lock take turns, over all lanes.
#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

rules::enqueue with_lock(rules::enqueue item, const std::string& lock = "prod") {
  item.facts.lock = lock;
  return item;
}

engine_options two_lanes() {
  engine_options options = usual_options();
  options.lanes.front().lease = 1h;
  options.lanes.push_back(options.lanes.front());
  options.lanes.back().name = {"other"};
  return options;
}

struct lock_rig : rig {
  lock_rig() : rig{two_lanes()} {}

  rig& in(const std::string& lane) {
    work = {lane};
    return *this;
  }

  /// Adds an item that needs the lock, as a lineage of its own.
  item_id queue(const std::string& lane, const std::string& name, const std::string& group = "") {
    server.pass(1ms);
    rules::enqueue item = with_lock(comment(name));
    item.facts.group = group;
    return in(lane).add(name, std::move(item));
  }

  item_id holder = queue("work", "holder");
  grant held = claim();
};

}  // namespace

TEST_CASE_METHOD(lock_rig, "a lock keeps back only the items that have it, and they use no attempt") {
  const item_id same_lane = queue("work", "A");
  const item_id other_lane = queue("other", "B");
  add("free", comment("free"));
  add("staging", with_lock(comment("staging"), "staging"));
  if (GENERATE(false, true)) restart();
  CHECK(names_in(claim(8)) == strings{"free", "staging"});
  CHECK(in("work").claim(8).items.empty());
  CHECK(stored(same_lane).attempts + stored(other_lane).attempts == 0);
  CHECK(supervisor().locked_out == std::map<lane_name, std::int64_t>{{{"other"}, 1}, {{"work"}, 1}});
  finish(held);
  CHECK(names_in(claim(8)) == strings{"A"});
}

TEST_CASE_METHOD(lock_rig, "a lock goes by place, whichever lane asks first") {
  queue("other", "A");
  queue("work", "B");
  add("B", with_lock(comment("C")));
  queue("other", "D");
  queue("work", "E");
  in("work").finish(held);
  strings ran;
  for (int turn = 0; turn < 12; ++turn) {
    const grant got = in(turn % 2 == 0 ? "work" : "other").claim(8);
    if (got.items.empty()) continue;
    std::ranges::copy(names_in(got), std::back_inserter(ran));
    finish(got);
  }
  CHECK(ran == strings{"A", "B", "C", "D", "E"});
}

TEST_CASE_METHOD(lock_rig, "the holder's own next item goes before a later one whose worker is waiting") {
  add("holder", with_lock(comment("next")));
  queue("other", "later");
  const auto waiting = ask({.wait = {1min}});
  in("work").finish(held);
  CHECK_FALSE(waiting.answered());
  finish(claim());
  CHECK(names_in(waiting.get()) == strings{"later"});
}

TEST_CASE_METHOD(lock_rig, "a lock is kept for a lane whose worker is busy, but not once that is gone") {
  in("other").add("long", comment("long"));
  const grant busy = claim();
  queue("other", "A");
  queue("work", "B");
  finish(held);
  const auto waiting = ask({.wait = {1h}});
  server.pass(10min);
  in("other").finish(busy);
  server.pass(29s);
  CHECK_FALSE(waiting.answered());
  server.pass(2s);
  CHECK(names_in(waiting.get()) == strings{"B"});
}

TEST_CASE_METHOD(lock_rig, "a lock is not kept for an item that may not run") {
  queue("other", "A", "acme");
  CHECK(claim().items.empty());
  queue("work", "B");
  finish(held);
  const auto waiting = ask({.wait = {10s}});
  CHECK_FALSE(waiting.answered());
  SECTION("its lane is paused") {
    in("other").set_paused(true);
  }
  SECTION("its group is paused") {
    server->override_group({"other"}, "acme", [](const limits&) { return limits{.paused = true}; }, {});
  }
  SECTION("its lane is no longer configured") {
    server->reconfigure({.lanes = {server.options.lanes.front()}}, {});
  }
  server.run();
  CHECK(names_in(waiting.get()) == strings{"B"});
}

TEST_CASE_METHOD(lock_rig, "a group on hold leaves the line, and comes back to its place") {
  queue("work", "A", "acme");
  queue("work", "B", "acme");
  queue("work", "C", "globex");
  queue("work", "D", "globex");
  finish(held);
  report(claim(), {{.reported = outcome::release, .retry_in = 5s, .hold = hold_scope::group}});
  const grant passing = claim();
  CHECK(names_in(passing) == strings{"C"});
  server.pass(5s);
  finish(passing);
  CHECK(names_in(claim()) == strings{"B"});
}

TEST_CASE_METHOD(lock_rig, "an item that waits for a lock is superseded, and its successor need not wait") {
  const item_id first = add("pr", with_lock(push("A", 1)));
  const item_id second = add("pr", with_lock(push("B", 2)));
  CHECK(claim().items.empty());
  CHECK(state_of(first) == "superseded");
  add("pr", push("C", 3));
  CHECK(names_in(claim()) == strings{"C"});
  CHECK(state_of(second) == "superseded");
}

TEST_CASE_METHOD(rig, "a lock stays taken through a run's grace, and outlasts no lease") {
  add("1", with_lock(comment("A")));
  add("2", with_lock(comment("B")));
  CHECK(names_in(ask({.max_items = 2, .grace = 30s}).get()) == strings{"A"});
  if (GENERATE(false, true)) kill("1");
  const auto waiting = ask({.wait = {1min}});
  server.pass(39s);
  CHECK_FALSE(waiting.answered());
  server.pass(1s);
  CHECK(names_in(waiting.get()) == strings{"B"});
}

TEST_CASE("a reservation keeps a lock even from an earlier place, whose lane is called when it ends") {
  rules::lock_table table;
  CHECK(table.reserve("prod", {"work"}, {.arrival = 2}));
  CHECK_FALSE(table.reserve("prod", {"other"}, {.arrival = 1}));
  CHECK(table.take_calls().empty());
  table.unreserve("prod");
  CHECK(std::ranges::count(table.take_calls(), std::pair{lane_name{"other"}, std::string{"prod"}}) == 1);
  CHECK(table.empty());
}

TEST_CASE_METHOD(lock_rig, "a claim visits none of the lineages that wait for a lock") {
  for (int n = 0; n < 50; ++n) add(std::to_string(n), with_lock(comment(std::to_string(n))));
  restart();
  CHECK(claim(8).items.empty());
  CHECK(lane().running_lineages == 0);
  finish(held);
  CHECK(names_in(claim(8)) == strings{"0"});
  CHECK(lane().running_lineages == 2);
}

TEST_CASE_METHOD(rig, "an item whose lock cannot be filled in fails until it comes with one") {
  rules::enqueue lacking = comment("A");
  lacking.facts.once = GENERATE(false, true);
  lacking.facts.lock_lacks = "base";
  const item_id id = add("pr", lacking);
  CHECK_THAT(stored(id).error, Catch::Contains("lock") && Catch::Contains("{base}"));
  submit("pr", rules::retry{.id = id, .force = true});
  CHECK(state_of(id) == "failed");
  CHECK(claim().items.empty());
  add("pr", with_lock(comment("A")));
  CHECK(claim().items.at(0)->facts.lock == "prod");
}

}  // namespace headway::test
