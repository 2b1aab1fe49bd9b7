// Batches, repeated claims, long polls and pauses.
#include "store/format/body.hpp"
#include "tests/actors/rig.hpp"

namespace headway::test {

TEST_CASE_METHOD(rig, "a burst of pushes becomes one run of the newest") {
  const item_id a = add("pr", push("A", 1));
  const item_id c = add("pr", push("C", 3));
  const item_id b = add("pr", push("B", 2));
  CHECK(state_of(a) == "pending");
  CHECK(names_in(claim(10)) == strings{"C"});
  CHECK(stored(a).superseded_by == c);
  CHECK(stored(b).superseded_by == c);
}

TEST_CASE_METHOD(rig, "a batch has one item of each lineage, the longest ready first, in one commit") {
  add("z", push("Z1", 1));
  add("y", comment("y1"));
  add("y", comment("y2"));
  server.pass(1s);
  add("x", comment("x1"));
  add("z", push("Z2", 2));
  if (GENERATE(false, true)) restart();
  const int commits = seen->commits;
  CHECK(names_in(claim(10)) == strings{"Z2", "y1", "x1"});
  CHECK(seen->commits == commits + 1);
  CHECK(claim(10).items.empty());
}

TEST_CASE("a batch stops at its bytes, but always has one item") {
  engine_options options = usual_options();
  options.max_batch_bytes = 4;
  rig r{options};
  for (const std::string name : {"aa", "bb", "much too long", "c"}) r.add(name, comment(name));
  CHECK(names_in(r.claim(10)) == strings{"aa", "bb"});
  CHECK(names_in(r.claim(10)) == strings{"much too long"});
  const grant last = r.claim(10);
  CHECK(names_in(last) == strings{"c"});
  CHECK(last.items.at(0)->attempts == 1);
}

TEST_CASE_METHOD(rig, "a claim leases only what its reply has room for, and the rest keep their places") {
  for (const std::string name : {"much too long", "aa", "bb"}) add(name, comment(name));
  const int commits = seen->commits;
  CHECK(ask({.max_items = 10, .make_room = [](std::size_t) { return false; }}).code() == "unavailable");
  CHECK(seen->commits == commits);
  const grant some = ask({.max_items = 10, .make_room = [](std::size_t bytes) { return bytes < 4; }}).get();
  CHECK(names_in(some) == strings{"aa"});
  CHECK(names_in(claim(10)) == strings{"much too long", "bb"});
}

TEST_CASE_METHOD(rig, "an item whose lease has expired before takes its last attempt alone") {
  add("1", comment("poison"));
  add("2", comment("bystander"));
  for (int attempt = 1; attempt <= 2; ++attempt) {
    CHECK(claim(10).items.size() == 2);
    server.pass(10s);
  }
  add("3", comment("fresh"));
  CHECK(names_in(claim(10)) == strings{"poison"});
  CHECK(names_in(claim(10)) == strings{"bystander"});
  CHECK(names_in(claim(10)) == strings{"fresh"});
}

TEST_CASE_METHOD(rig, "two claims at once never get the same lineage") {
  add("1", comment("a"));
  add("1", comment("b"));
  add("2", comment("c"));
  server.hold(store_actor::writer);
  const auto first = ask({});
  const auto second = ask({.max_items = 10});
  server.hold({});
  server.run();
  CHECK(names_in(first.get()) == strings{"a"});
  CHECK(names_in(second.get()) == strings{"c"});
}

TEST_CASE_METHOD(rig, "a repeated claim gets the same lease while that is live") {
  add("1", comment("a"));
  add("2", comment("b"));
  const claim_request asked{.worker = "w", .claim_id = "1"};
  const grant first = ask(asked).get();
  if (GENERATE(false, true)) restart();
  const grant again = ask(asked).get();
  CHECK(again.token == first.token);
  CHECK(names_in(again) == strings{"a"});
  CHECK(names_in(ask({.worker = "other", .claim_id = "1"}).get()) == strings{"b"});
  server.pass(10s);
  CHECK(ask(asked).get().token != first.token);
}

TEST_CASE_METHOD(rig, "a claim that is repeated while the first is being written shares its lease") {
  add("1", comment("a"));
  const item_id spare = add("2", comment("b"));
  server.hold(store_actor::writer);
  const auto first = ask({.worker = "w", .claim_id = "1"});
  const auto second = ask({.worker = "w", .claim_id = "1"});
  server.hold({});
  server.run();
  CHECK(second.get().token == first.get().token);
  CHECK(state_of(spare) == "pending");
}

TEST_CASE_METHOD(rig, "a claim that is repeated while the first waits takes its place") {
  const auto first = ask({.worker = "w", .claim_id = "1", .wait = {30s}});
  const auto second = ask({.worker = "w", .claim_id = "1", .wait = {30s}});
  CHECK(first.get().items.empty());
  CHECK(lane().waiting_claims == 1);
  add("1", comment("a"));
  CHECK(names_in(second.get()) == strings{"a"});
}

TEST_CASE_METHOD(rig, "waiting claims are served in turn, and the rest end on time") {
  const auto first = ask({.wait = {5s}});
  const auto second = ask({.wait = {5s}});
  add("1", comment("a"));
  CHECK(names_in(first.get()) == strings{"a"});
  server.pass(4999ms);
  CHECK_FALSE(second.answered());
  server.pass(1ms);
  CHECK(second.get().items.empty());
}

TEST_CASE_METHOD(rig, "a waiting claim keeps its turn when a visit only supersedes") {
  add("pr", push("B", 2));
  finish(claim());
  const auto first = ask({.wait = {5s}});
  const auto second = ask({.wait = {5s}});
  CHECK(state_of(add("pr", push("A", 1))) == "superseded");
  add("pr", push("C", 3));
  CHECK(names_in(first.get()) == strings{"C"});
  CHECK_FALSE(second.answered());
}

TEST_CASE_METHOD(rig, "a waiting claim is woken when a delay ends") {
  rules::enqueue later = comment("a");
  later.delay = 7s;
  const auto waiting = ask({.wait = {1min}});
  add("1", later);
  server.pass(6999ms);
  CHECK_FALSE(waiting.answered());
  server.pass(1ms);
  CHECK(names_in(waiting.get()) == strings{"a"});
}

TEST_CASE_METHOD(rig, "a waiting claim is woken when the lease in front of an item ends") {
  add("1", comment("a"));
  add("1", comment("b"));
  const grant held = claim();
  const auto waiting = ask({.wait = {1min}});
  CHECK_FALSE(waiting.answered());
  finish(held);
  CHECK(names_in(waiting.get()) == strings{"b"});
}

TEST_CASE_METHOD(rig, "a claim that is withdrawn takes nothing") {
  const wait_limit wait{1min, {}};
  awaited<grant> withdrawn;
  SECTION("while it waits") {
    withdrawn = ask({.wait = wait});
    wait.give_up.request_stop();
    add("1", comment("a"));
  }
  SECTION("while it visits") {
    add("1", comment("a"));
    restart();
    server.hold(store_actor::reader);
    withdrawn = ask({.wait = wait});
    wait.give_up.request_stop();
    server.hold({});
    server.run();
  }
  CHECK(withdrawn.get().items.empty());
  CHECK(claim().items.at(0)->attempts == 1);
}

TEST_CASE_METHOD(rig, "a paused lane accepts work and hands out none, also after a restart") {
  CHECK(set_paused(true).code() == "ok");
  add("1", comment("a"));
  if (GENERATE(false, true)) restart();
  CHECK(claim().items.empty());
  const auto waiting = ask({.wait = {1min}});
  CHECK_FALSE(waiting.answered());
  set_paused(false);
  CHECK(names_in(waiting.get()) == strings{"a"});
}

TEST_CASE_METHOD(rig, "a pause overtakes a claim that is still visiting") {
  const item_id id = add("1", comment("a"));
  restart();
  server.hold(store_actor::reader);
  const auto visiting = ask({});
  CHECK(set_paused(true).code() == "ok");
  server.hold({});
  server.run();
  CHECK(visiting.get().items.empty());
  CHECK(state_of(id) == "pending");
}

TEST_CASE("a debounce that a restart has shortened holds nothing back") {
  engine_options options = usual_options();
  options.lanes[0].debounce = 1min;
  rig r{options};
  r.add("pr", push("A", 1));
  CHECK(r.claim().items.empty());
  r.server.options.lanes[0].debounce = 0s;
  r.restart();
  CHECK(names_in(r.claim()) == strings{"A"});
}

TEST_CASE_METHOD(rig, "a long run of covered items is superseded in bounded steps") {
  constexpr auto pushes = static_cast<int>(rules::max_step * 2 + 50);
  for (int n = 1; n <= pushes; ++n) server->submit(work, {{"pr"}}, push(std::to_string(n), n), {});
  server.run();
  const grant held = claim();
  CHECK(names_in(held) == strings{std::to_string(pushes)});
  CHECK(total_of(total::superseded) == pushes - 1);
  finish(held);
  CHECK(lane().lineages.at(0).items == 1);
  CHECK(seen->most_items_changed <= rules::max_step + 1);
}

TEST_CASE("an imported lease does not free the slot of a claimed one in its lineage") {
  engine_options options = usual_options();
  options.lanes.front().kind = lane_kind::publication;
  options.lanes.front().group_limits["acme"].max_running = 1;
  rig r{options};
  for (const std::string key : {"acme/app#1", "acme/app#2"})
    r.add(key, rules::publish{.facts = {.group = "acme"}, .body = pack_body("{}"), .tuple = {2, 1}});
  const grant held = r.claim();
  REQUIRE(held.items.size() == 1);

  const rules::imported_row running{.legacy_key = "acme/app#1@publish:1:1",
                                    .body = pack_body("{}"),
                                    .tuple = review_tuple{2, 1},
                                    .state = item_state::processing,
                                    .received_at = r.server.now() - 1h,
                                    .lease = {"old"},
                                    .expires_in = 5s};
  REQUIRE(r.submit("acme/app#1", rules::import_rows{{running}}).code() == "ok");
  REQUIRE(r.supervisor().lease_count == 2);
  CHECK(r.claim().items.empty());
}

}  // namespace headway::test
