// Deadlines, heartbeats, the retry budget and reports.
#include "tests/actors/rig.hpp"

namespace headway::test {

TEST_CASE_METHOD(rig, "a lease expires at its deadline, and its item is ready again at once") {
  const item_id id = add("pr", push("A", 1));
  const grant first = claim();
  CHECK(first.expires_in == 10s);
  server.pass(9999ms);
  CHECK(state_of(id) == "processing");
  server.pass(1ms);
  CHECK(state_of(id) == "retryable");
  CHECK(supervisor().lease_count == 0);
  CHECK(claim().items.at(0)->attempts == 2);
}

TEST_CASE_METHOD(rig, "an expired lease changes nothing for the worker that has the item now") {
  const item_id id = add("pr", push("A", 1));
  const grant late = claim();
  server.pass(10s);
  const grant current = claim();
  const item before = stored(id);
  CHECK(heartbeat(late).code() == "lease_lost");
  CHECK(finish(late) == "lease_lost");
  CHECK(report(late, {{to_string(id)}}).get().at(0).state.error().code == refusal_code::lease_lost);
  CHECK(stored(id) == before);
  CHECK(finish(current) == "completed");
}

TEST_CASE_METHOD(rig, "a report that is late is refused even before the expiry is written") {
  const item_id id = add("pr", push("A", 1));
  const grant held = claim();
  server.hold(store_actor::writer);
  server.pass(10s);
  CHECK(state_of(id) == "processing");
  CHECK(finish(held) == "lease_lost");
}

TEST_CASE_METHOD(rig, "a report in time counts although its write outlasts the lease") {
  const item_id id = add("pr", push("A", 1));
  const grant held = claim();
  server.hold(store_actor::writer);
  const auto answer = report(held, {{}});
  server.pass(15s);
  server.hold({});
  server.run();
  CHECK(answer.get().at(0).state == item_state::completed);
  CHECK(state_of(id) == "completed");
  CHECK(total_of(total::retried) == 0);
}

TEST_CASE_METHOD(rig, "heartbeats renew a lease without a write") {
  add("pr", push("A", 1));
  const grant held = claim();
  const int commits = seen->commits;
  for (int beat = 0; beat < 5; ++beat) {
    server.pass(9s);
    CHECK(heartbeat(held).get().expires_in == 10s);
  }
  CHECK(seen->commits == commits);
}

TEST_CASE_METHOD(rig, "a lease gets a full period after a restart") {
  const item_id id = add("pr", push("A", 1));
  const grant held = claim();
  server.pass(9s);
  restart();
  server.pass(9999ms);
  CHECK(claim().items.empty());
  SECTION("and takes its report") {
    CHECK(finish(held) == "completed");
  }
  SECTION("and then expires") {
    server.pass(1ms);
    CHECK(state_of(id) == "retryable");
  }
}

TEST_CASE("no heartbeat and no restart carries a lease past max_runtime") {
  engine_options options = usual_options();
  options.lanes[0].max_runtime = 20s;
  rig r{options};
  const item_id id = r.add("pr", push("A", 1));
  const grant held = r.claim();
  r.server.pass(8s);
  CHECK(r.heartbeat(held).get().expires_in == 10s);
  r.server.pass(8s);
  if (GENERATE(false, true)) r.restart();
  CHECK(r.heartbeat(held).get().expires_in == 4s);
  r.server.pass(4s);
  CHECK(r.heartbeat(held).code() == "lease_lost");
  CHECK(r.state_of(id) == "retryable");
}

TEST_CASE_METHOD(rig, "retries back off up to the cap, and the last one fails the item") {
  const item_id id = add("pr", push("A", 1));
  for (const duration delay : {4000ms, 6000ms}) {
    CHECK(finish(claim(), outcome::retry) == "retryable");
    server.pass(delay - 1ms);
    CHECK(claim().items.empty());
    server.pass(delay / 5 + 1ms);
  }
  CHECK(finish(claim(), outcome::retry) == "failed");
  CHECK(stored(id).attempts == 3);
  CHECK(total_of(total::retried) == 2);
  CHECK(total_of(total::failed) == 1);
}

TEST_CASE_METHOD(rig, "expiries use up the budget, and releases do not") {
  const item_id id = add("pr", push("A", 1));
  for (int attempt = 1; attempt <= 3; ++attempt) {
    CHECK(finish(claim(), outcome::release) == "pending");
    CHECK(claim().items.at(0)->attempts == attempt);
    server.pass(10s);
  }
  CHECK(state_of(id) == "failed");
}

TEST_CASE_METHOD(rig, "a repeated report gets the same answer, also after a restart") {
  add("pr", push("A", 1));
  const grant held = claim();
  CHECK(finish(held, outcome::release) == "pending");
  const grant next = claim();
  if (GENERATE(false, true)) restart();
  CHECK(finish(held, outcome::release) == "pending");
  CHECK(finish(held, outcome::failed) == "already_finished");
  CHECK(finish(next) == "completed");
}

TEST_CASE_METHOD(rig, "a report that is repeated while the first is being written counts once") {
  add("pr", push("A", 1));
  const grant held = claim();
  server.hold(store_actor::writer);
  const auto first = report(held, {{}});
  const auto second = report(held, {{}});
  server.hold({});
  server.run();
  CHECK(first.get().at(0).state == item_state::completed);
  CHECK(second.get().at(0).state == item_state::completed);
  CHECK(total_of(total::completed) == 1);
}

TEST_CASE_METHOD(rig, "the members of a batch end one by one") {
  const item_id done = add("1", comment("a"));
  const item_id left = add("2", comment("b"));
  const item_id other = add("3", comment("c"));
  const grant held = claim(2);
  const auto results = report(held, {{to_string(done)}, {to_string(other)}}).get();
  CHECK(results.at(0).state == item_state::completed);
  CHECK(results.at(1).state.error().code == refusal_code::not_in_lease);
  server.pass(10s);
  CHECK(state_of(done) == "completed");
  CHECK(state_of(left) == "retryable");
}

TEST_CASE_METHOD(rig, "heartbeats say that an item is stale, also after a restart or a death") {
  const item_id id = add("pr", push("A", 1));
  const grant held = claim();
  CHECK(heartbeat(held).get().stale.empty());
  CHECK(finish(held, outcome::superseded) == "not_covered");
  const item_id newer = add("pr", push("B", 2));
  SECTION("at once") {}
  SECTION("after a restart") {
    restart();
  }
  SECTION("after a death") {
    kill("pr");
  }
  CHECK(heartbeat(held).get().stale == std::vector{id});
  CHECK(finish(held, outcome::superseded) == "superseded");
  CHECK(stored(id).superseded_by == newer);
}

TEST_CASE_METHOD(rig, "an item is no longer stale once its cover is cancelled") {
  add("pr", push("A", 1));
  const grant held = claim();
  add("pr", rules::cancel{add("pr", push("B", 2))});
  CHECK(heartbeat(held).get().stale.empty());
}

TEST_CASE_METHOD(rig, "a waiting heartbeat ends with news, with its lease, or after a third of that") {
  const item_id id = add("pr", push("A", 1));
  const grant held = claim();
  const wait_limit wait{1min, {}};
  const auto beat = heartbeat(held, wait);
  server.pass(3s);
  CHECK_FALSE(beat.answered());
  SECTION("news, which it is told once") {
    add("pr", push("B", 2));
    CHECK(beat.get().stale == std::vector{id});
    CHECK_FALSE(heartbeat(held, wait).answered());
  }
  SECTION("the end of the lease") {
    finish(held);
    CHECK(beat.code() == "lease_lost");
  }
  SECTION("its worker leaves") {
    wait.give_up.request_stop();
    server.run();
    CHECK(beat.answered());
  }
  SECTION("nothing") {
    server.pass(333ms);
    CHECK(beat.get().stale.empty());
  }
}

}  // namespace headway::test
