// Lineage actors start, stop, die and share writes.
#include "tests/actors/rig.hpp"

namespace headway::test {

TEST_CASE_METHOD(rig, "nothing is answered before it is synced") {
  server.hold(store_actor::writer);
  const auto arrival = submit("pr", push("A", 1));
  CHECK_FALSE(arrival.answered());
  CHECK(claim().items.empty());
  restart();
  CHECK(arrival.code() == "unavailable");
  CHECK(rows_in(store::table::items) == 0);
}

TEST_CASE_METHOD(rig, "an idle lineage stops, and is loaded again on demand") {
  add("pr", push("A", 1));
  server.pass(29s);
  CHECK(activity_of("pr") == "idle");
  server.pass(1s);
  CHECK(activity_of("pr") == "stopped");
  CHECK(lane().lineages_with_work == 1);
  CHECK(names_in(claim()) == strings{"A"});
}

TEST_CASE("a stop that races an arrival loses nothing") {
  for (int head_start = 0; head_start < 12; ++head_start) {
    CAPTURE(head_start);
    rig r;
    r.add("pr", push("A", 1));
    r.server.stall(30s);
    for (int n = 0; n < head_start && r.server.runnable() > 0; ++n) r.server.step(r.server.runnable() - 1);
    r.add("pr", push("B", 2));
    CHECK(names_in(r.claim()) == strings{"B"});
    CHECK(r.seen->restarts == 0);
  }
}

TEST_CASE("a crowded lane stops its longest idle actors, but none that has a lease") {
  engine_options options = usual_options();
  options.max_resident_items = 20;
  rig r{options};
  r.add("leased", comment("leased"));
  const grant held = r.claim();
  for (int n = 0; n < 30; ++n) r.add(std::to_string(n), comment(std::to_string(n)));
  CHECK(r.lane().running_lineages == 5);
  CHECK(r.activity_of("0") == "stopped");
  CHECK(r.activity_of("29") == "idle");
  CHECK(r.activity_of("leased") == "idle");
  CHECK(r.claim(100).items.size() == 30);
  CHECK(r.finish(held) == "completed");
}

TEST_CASE("claims that go round long lineages load each once, and not where a webhook would wait") {
  engine_options options = usual_options();
  options.max_resident_items = 200;
  rig r{options};
  for (int n = 0; n < 3 * 520; ++n)
    r.server->submit(r.work, lineage_key{std::to_string(n % 3)}, comment(std::to_string(n)), {});
  r.server.run();
  r.restart();

  r.server.hold(store_actor::long_reader);
  const auto first = r.ask({});
  r.add("short", comment("short"));
  CHECK(!first.answered());
  r.server.hold({});
  r.server.run();
  r.finish(first.get());
  for (int n = 0; n < 2; ++n) r.finish(r.claim());

  r.server.hold(store_actor::long_reader);
  for (int n = 0; n < 6; ++n) CHECK(r.finish(r.claim()) == "completed");
}

TEST_CASE_METHOD(rig, "adding to a backlog does not load it, and changes nothing about what runs") {
  add("pr", push("A", 1));
  add("pr", push("C", 3));
  server.stall(1s);
  add("other", push("D", 1));
  restart();
  add("pr", push("B", 2));
  CHECK(lane().lineages.at(0).items == 0);

  CHECK(submit("pr", push("A", 1)).get().status == rules::enqueue_status::duplicate);
  CHECK(lane().lineages.at(0).items == 3);
  CHECK(names_in(claim(2)) == strings{"C", "D"});
  CHECK(total_of(total::superseded) == 2);
}

TEST_CASE_METHOD(rig, "a lineage that dies idle is restarted from the store") {
  add("pr", push("A", 1));
  const grant held = claim();
  add("pr", push("B", 2));
  kill("pr");
  CHECK(seen->restarts == 1);
  CHECK(lane().lineages.at(0).actor.restarts == 1);
  CHECK(claim().items.empty());
  CHECK(finish(held) == "completed");
  CHECK(names_in(claim()) == strings{"B"});
}

TEST_CASE_METHOD(rig, "a lineage that dies with a write in flight is restarted behind that write") {
  server.hold(store_actor::writer);
  const auto arrival = submit("pr", push("A", 1));
  REQUIRE(activity_of("pr") == "writing");
  kill("pr");
  CHECK(arrival.code() == "unavailable");
  server.hold({});
  server.run();
  CHECK(names_in(claim()) == strings{"A"});
  CHECK(submit("pr", push("A", 1)).get().status == rules::enqueue_status::duplicate);
}

TEST_CASE_METHOD(rig, "a restarted lineage that cannot read the store keeps trying") {
  server.hold(store_actor::writer);
  submit("pr", push("A", 1));
  kill("pr");
  server.hold(store_actor::reader);
  server.run();
  server.faults.read_fails = [] { return true; };
  server.hold({});
  server.pass(1min);
  server.faults = {};
  server.pass(1s);
  CHECK(names_in(claim()) == strings{"A"});
}

TEST_CASE_METHOD(rig, "a lineage that dies while its proposal is being committed keeps the lease") {
  add("pr", push("A", 1));
  server.hold(store_actor::writer);
  const auto claimed = ask({});
  REQUIRE(activity_of("pr") == "proposing");
  kill("pr");
  server.hold({});
  server.run();
  CHECK(names_in(claimed.get()) == strings{"A"});
  CHECK(claim().items.empty());
  CHECK(finish(claimed.get()) == "completed");
}

TEST_CASE_METHOD(rig, "a lineage that dies while its proposal waits for others proposes again") {
  add("quick", comment("a"));
  add("slow", comment("b"));
  restart();
  submit("quick", comment("a"));  // A redelivery has it loaded.
  server.hold(store_actor::reader);
  const auto claimed = ask({.max_items = 2});
  REQUIRE(activity_of("quick") == "proposing");
  kill(GENERATE("quick", "slow"));
  server.hold({});
  server.run();
  CHECK_THAT(names_in(claimed.get()), Catch::UnorderedEquals(strings{"a", "b"}));
  for (const item_ptr& each : claimed.get().items) CHECK(each->attempts == 1);
}

TEST_CASE("a lineage that dies at every visit is given a rest, and holds up no other") {
  engine_options options = usual_options();
  options.forges["forge"].head = [](const item&, const reply<live_pull>&) {
    throw std::runtime_error{"a death that this test asks for"};
  };
  rig r{options};
  r.add("doomed", push("A", 1));
  r.add("doomed", push("B", 2));
  r.add("sound", comment("c"));
  CHECK(names_in(r.claim()) == strings{"c"});
  const auto waiting = r.ask({.wait = {3s}});
  r.server.pass(3s);
  CHECK(waiting.get().items.empty());
  CHECK(r.seen->restarts <= 6);
}

TEST_CASE_METHOD(rig, "arrivals that queue up behind a write share the next") {
  server.hold(store_actor::writer);
  std::vector<awaited<rules::answer>> arrivals;
  arrivals.reserve(10);
  for (int n = 0; n < 10; ++n) arrivals.push_back(submit("pr", push(std::to_string(n), n)));
  server.hold({});
  server.run();
  for (const auto& each : arrivals) CHECK(each.get().status == rules::enqueue_status::queued);
  CHECK(seen->commits == 2);
}

TEST_CASE_METHOD(rig, "a duplicate in a shared write costs its neighbours nothing") {
  server.hold(store_actor::writer);
  std::vector<awaited<rules::answer>> arrivals;
  for (const char* name : {"a", "b", "b", "c", "a", "d"}) arrivals.push_back(submit("pr", comment(name)));
  server.hold({});
  server.run();
  CHECK(arrivals[2].get().id == arrivals[1].get().id);
  CHECK(arrivals[4].get().id == arrivals[0].get().id);
  CHECK(total_of(total::queued) == 4);
  CHECK(total_of(total::duplicate) == 2);
  for (const char* name : {"a", "b", "c", "d"}) {
    const grant held = claim();
    CHECK(names_in(held) == strings{name});
    finish(held);
  }
}

TEST_CASE_METHOD(rig, "one delivery under two keys in one commit makes one item") {
  server.hold(store_actor::writer);
  const auto first = submit({}, comment("a"));
  const auto second = submit({}, comment("a"));
  server.hold({});
  server.run();
  CHECK(second.get().id == first.get().id);
  CHECK(rows_in(store::table::items) == 1);
}

TEST_CASE_METHOD(rig, "a redelivery under another key reopens the item where it is") {
  const item_id id = add("first", comment("a"));
  finish(claim(), outcome::failed);
  const rules::answer again = submit("second", comment("a")).get();
  CHECK(again.status == rules::enqueue_status::reopened);
  CHECK(again.id == id);
  CHECK(again.key.value == "first");
  CHECK(rows_in(store::table::lineages) == 1);
}

TEST_CASE_METHOD(rig, "a redelivery whose item is removed meanwhile is new under its own key") {
  const item_id id = add("first", comment("a"));
  finish(claim());
  add("second", comment("b"));
  server.hold(store_actor::reader);
  submit("first", rules::remove_items{{id}, time_point::max()});
  const auto again = submit("second", comment("a"));
  server.hold({});
  server.run();
  CHECK(again.get().status == rules::enqueue_status::queued);
  CHECK(again.get().key.value == "second");
}

}  // namespace headway::test
