// Retention, the mark, and a system clock that is set.
#include "store/format/body.hpp"
#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

engine_options forgetful(lane_kind kind = lane_kind::coalescing) {
  engine_options options = usual_options();
  options.lanes[0].kind = kind;
  options.lanes[0].retention = 20s;
  options.lanes[0].remember = 60s;
  return options;
}

rules::publish result_of(std::int64_t revision, const std::string& delivery_id) {
  return {{.delivery_id = delivery_id}, pack_body(delivery_id), {revision, 1}};
}

}  // namespace

TEST_CASE("retention removes what is finished within five seconds, and nothing that is live") {
  rig r{forgetful()};
  const item_id done = r.add("1", comment("a"));
  r.finish(r.claim());
  const item_id waiting = r.add("2", comment("b"));
  r.server.pass(20s);
  CHECK(r.state_of(done) == "completed");
  r.server.pass(5s);
  CHECK(r.state_of(done) == "removed");
  CHECK(r.state_of(waiting) == "pending");
  CHECK(r.rows_in(store::table::bodies) == 1);
  CHECK(r.submit("1", comment("a")).get().status == rules::enqueue_status::queued);
}

TEST_CASE("retention spares an item that is retried while the janitor looks") {
  rig r{forgetful()};
  const item_id id = r.add("1", comment("a"));
  r.finish(r.claim());
  r.server.pass(20s);
  r.server.hold(store_actor::writer);
  r.submit("1", rules::retry{id});
  r.server.pass(5s);
  r.server.hold({});
  r.server.pass(5s);
  CHECK(r.state_of(id) == "pending");
}

TEST_CASE("retention gets through more than one pass can take") {
  rig r{forgetful()};
  constexpr int count = 600;
  for (int n = 0; n < count; ++n) r.server->submit(r.work, {{"pr"}}, push(std::to_string(n), n), {});
  r.server.run();
  r.finish(r.claim());
  r.server.pass(22s);
  CHECK(r.rows_in(store::table::bodies) == 0);
  CHECK(r.seen->most_items_changed < count);
}

TEST_CASE("the mark judges late events until `remember` has passed") {
  rig r{forgetful()};
  const item_id newest = r.add("pr", push("B", 2));
  const grant first = r.claim();
  r.finish(first);
  r.server.pass(55s);
  REQUIRE(r.state_of(newest) == "removed");
  SECTION("before") {
    const item_id late = r.add("pr", push("A", 1));
    CHECK(r.claim().items.empty());
    CHECK(r.stored(late).superseded_by == newest);
  }
  SECTION("after, when only the revisions go on") {
    r.server.pass(10s);
    CHECK(r.rows_in(store::table::lineages) + r.rows_in(store::table::items) == 0);
    r.restart();
    r.add("pr", push("A", 1));
    CHECK(r.claim().items.at(0)->issued > first.items.at(0)->issued);
  }
}

TEST_CASE("a fence outlives retention, `remember` and a restart") {
  rig r{forgetful(lane_kind::publication)};
  r.add("pr", result_of(2, "first"));
  r.add("pr", result_of(2, "twin"));
  r.finish(r.claim());
  r.server.pass(70s);
  r.restart();
  CHECK(r.rows_in(store::table::items) + r.rows_in(store::table::deliveries) == 0);
  CHECK(r.submit("pr", result_of(2, "first")).get().status == rules::enqueue_status::deduplicated);
  CHECK(r.submit("pr", result_of(1, "late")).get().status == rules::enqueue_status::superseded);
  CHECK(r.claim().items.empty());
}

TEST_CASE_METHOD(rig, "setting the clock neither ends a lease nor lengthens it") {
  const item_id id = add("pr", push("A", 1));
  claim();
  server.set_clock_by(GENERATE(-48h, 48h));
  server.pass(9999ms);
  CHECK(state_of(id) == "processing");
  server.pass(1ms);
  CHECK(names_in(claim()) == strings{"A"});
}

TEST_CASE_METHOD(rig, "setting the clock back strands no item") {
  add("1", comment("delayed"));
  finish(claim(), outcome::retry);
  add("2", comment("ready"));
  server.set_clock_by(-48h);
  if (GENERATE(false, true)) restart();
  CHECK(claim(10).items.size() == 2);
}

TEST_CASE_METHOD(rig, "setting the clock does not move the end of a wait") {
  const auto waiting = ask({.wait = {5s}});
  server.set_clock_by(GENERATE(-48h, 48h));
  server.pass(4999ms);
  CHECK_FALSE(waiting.answered());
  server.pass(1ms);
  CHECK(waiting.answered());
}

TEST_CASE_METHOD(rig, "a waiting claim still gets a delayed item after the clock is corrected") {
  rules::enqueue later = comment("a");
  later.delay = 10s;
  add("1", later);
  const auto waiting = ask({.wait = {1min}});
  server.set_clock_by(GENERATE(-3s, 3s));
  server.pass(13s);
  CHECK(names_in(waiting.get()) == strings{"a"});
}

TEST_CASE("an /ok that stands in for a removed push gets a result key, also if its first choice is taken") {
  rig r{forgetful()};
  const auto in_fork = [](rules::enqueue x, std::int64_t number) {
    std::tie(x.facts.repository, x.facts.number) = std::pair{"acme/app", number};
    x.facts.origin = head_origin::fork;
    x.facts.fork_owner = {"guest"};
    x.facts.tells_state = x.facts.ordered();
    return x;
  };
  const claim_request careful{.strangers = stranger_handling::skip};
  r.add("rival", in_fork(push("B", 1), 2));
  r.finish(r.claim());
  const item_id waits = r.add("pr", in_fork(push("A", 1), 1));
  REQUIRE(r.ask(careful).get().items.empty());
  r.server.pass(30s);
  REQUIRE(r.state_of(waits) == "removed");

  rules::enqueue ok = in_fork(comment("ok"), 2);
  ok.facts.commenter = {.name = "mate", .writer = true};
  ok.facts.order = comment_order::allow;
  ok.facts.head = ok.facts.ordered_head = "A";
  r.add("pr", ok);
  CHECK_FALSE(r.ask(careful).get().items.at(0)->result_subject.value().empty());
}

}  // namespace headway::test
