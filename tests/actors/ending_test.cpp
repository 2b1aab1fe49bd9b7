// A run that is being stopped keeps its lineage taken.
#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

struct ending_rig : rig {
  using rig::rig;

  item_id first = add("pr", push("A", 1));
  grant held = ask({.grace = 30s}).get();
  item_id second = add("pr", push("B", 2));
};

}  // namespace

TEST_CASE_METHOD(ending_rig, "an expired lease keeps its lineage until its grace is over") {
  server.pass(9s);
  const auto listening = heartbeat(held, {1h});
  server.pass(10s);
  CHECK(listening.code() == "ok");
  CHECK(heartbeat(held).code() == "lease_lost");
  server.pass(29s);
  CHECK(state_of(first) == "processing");
  CHECK(claim().items.empty());
  server.pass(1s);
  CHECK(names_in(claim()) == strings{"B"});
}

TEST_CASE_METHOD(ending_rig, "a report after an expiry frees the lineage, and counts for nothing") {
  server.pass(10s);
  if (GENERATE(false, true)) restart();
  CHECK(heartbeat(held).code() == "lease_lost");
  CHECK(claim().items.empty());
  const member_report late{.result = rules::reported_result{{"results"}, "{}"}, .last_words = {"stopped", 7}};
  CHECK(report(held, {late}).get().front().state.error().code == refusal_code::lease_lost);
  CHECK(state_of(first) == "retryable");
  CHECK(stored(first).outputs.size() == 1);
  CHECK(rows_in(store::table::handovers) == 0);
  CHECK(finish(held) == "lease_lost");
  CHECK(names_in(claim()) == strings{"B"});
}

TEST_CASE_METHOD(ending_rig, "a cancelled run keeps its lineage past its lease, and then fails") {
  if (GENERATE(false, true)) server.pass(10s);
  submit("pr", rules::cancel{.id = first, .running = true});
  server.pass(29s);
  CHECK(claim().items.empty());
  server.pass(11s);
  CHECK(stored(first).cancelled());
  CHECK(state_of(first) == "failed");
  CHECK(names_in(claim()) == strings{"B"});
}

TEST_CASE("a run that has reached max_runtime keeps its slot until its worker reports") {
  engine_options options = usual_options();
  options.lanes.front().max_runtime = 5s;
  options.lanes.front().own_limits.max_running = 1;
  ending_rig r{options};
  r.add("other", comment("C"));
  r.server.pass(5s);
  CHECK(r.claim().items.empty());
  CHECK(r.finish(r.held) == "lease_lost");
  CHECK_THAT(r.stored(r.first).error, Catch::Contains("max_runtime"));
  CHECK(r.claim().items.size() == 1);
}

TEST_CASE_METHOD(rig, "an item that has failed in company takes its last attempt alone") {
  add("1", comment("poison"));
  add("2", comment("sound"));
  for (int attempt = 1; attempt < 3; ++attempt) {
    const grant both = claim(2);
    CHECK(both.items.size() == 2);
    finish(both, outcome::retry);
    server.pass(1min);
  }
  CHECK(claim(2).items.size() == 1);
}

}  // namespace headway::test
