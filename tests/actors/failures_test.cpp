// The store or the forge lets the engine down.
#include <algorithm>

#include "store/format/keys.hpp"
#include "store/format/records.hpp"
#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

write_fate refuse_superseding(std::span<const store::row> rows) {
  const bool supersedes = std::ranges::any_of(rows, [](const store::row& x) {
    return x.in == store::table::items && x.value &&
           store::decode<item>(x.key, *x.value).state == item_state::superseded;
  });
  return supersedes ? write_fate::refused : write_fate::synced;
}

/// A source with `verify_head`, whose forge answers when the test does.
struct verified {
  engine_options options() {
    engine_options out = usual_options();
    out.forges["forge"].head = [this](const item&, reply<live_pull> to) { asked.push_back(std::move(to)); };
    return out;
  }

  void answer(result<std::string> head) {
    REQUIRE(asked.size() == 1);
    std::exchange(asked, {}).front()(head ? result<live_pull>{{*head}} : std::unexpected{head.error()});
    r.server.run();
  }

  std::vector<reply<live_pull>> asked;
  rig r{options()};
};

}  // namespace

TEST_CASE_METHOD(rig, "a full store refuses new work, and takes claims, reports and duplicates") {
  add("pr", push("A", 1));
  server.faults.full = [] { return true; };
  CHECK(submit("pr", push("B", 2)).code() == "store_full");
  CHECK(submit("pr", push("A", 1)).get().status == rules::enqueue_status::duplicate);
  const grant held = claim();
  CHECK(names_in(held) == strings{"A"});
  CHECK(finish(held) == "completed");
  server.faults = {};
  CHECK(submit("pr", push("B", 2)).get().status == rules::enqueue_status::queued);
}

TEST_CASE_METHOD(rig, "a claim or a report that the store refuses changes nothing, and can be repeated") {
  add("pr", push("A", 1));
  const store_faults refusing{[](auto) { return write_fate::refused; }};
  server.faults = refusing;
  CHECK(ask({}).code() == "store_full");
  server.faults = {};
  const grant held = claim();
  CHECK(held.items.at(0)->attempts == 1);
  server.faults = refusing;
  CHECK(finish(held) == "store_full");
  server.faults = {};
  CHECK(finish(held) == "completed");
}

TEST_CASE_METHOD(rig, "an expiry that the store refuses is tried until it is written") {
  const item_id id = add("pr", push("A", 1));
  claim();
  server.faults.write = [](auto) { return write_fate::refused; };
  server.pass(15s);
  CHECK(state_of(id) == "processing");
  server.faults = {};
  server.pass(1s);
  CHECK(state_of(id) == "retryable");
  CHECK(total_of(total::retried) == 1);
}

TEST_CASE_METHOD(rig, "a claim fails open when the store refuses to supersede") {
  SECTION("along with the claim") {
    add("pr", push("B", 2));
  }
  SECTION("by itself") {
    add("pr", push("B", 2));
    finish(claim());
  }
  add("pr", push("A", 1));
  server.faults.write = refuse_superseding;
  CHECK(names_in(claim()) == strings{"A"});
  CHECK(seen->failures_open == 1);
}

TEST_CASE_METHOD(rig, "a claim that has failed open supersedes again after it has waited") {
  rules::enqueue delayed = push("A", 1);
  delayed.delay = 1h;
  add("pr", delayed);
  add("pr", push("B", 2));
  server.faults.write = refuse_superseding;
  const auto waiting = ask({.wait = {1min}});
  CHECK_FALSE(waiting.answered());
  server.faults = {};
  server.pass(1s);
  CHECK(names_in(waiting.get()) == strings{"B"});
}

TEST_CASE_METHOD(rig, "a cover that cannot be read covers nothing, and blocks nothing") {
  add("pr", push("A", 1));
  const store::row damage{store::table::items, store::key_of(add("pr", push("B", 2))), "not a record"};
  REQUIRE(disk->write({&damage, 1}));
  restart();
  CHECK(names_in(claim()) == strings{"A"});
  CHECK(seen->failures_open == 1);
}

TEST_CASE_METHOD(rig, "a lineage that cannot be loaded is passed over, and visited again") {
  add("pr", push("A", 1));
  restart();
  server.faults.read_fails = [] { return true; };
  CHECK(submit("pr", push("B", 2)).code() == "unavailable");
  const auto waiting = ask({.wait = {1min}});
  server.pass(5s);
  CHECK_FALSE(waiting.answered());
  server.faults = {};
  server.pass(1s);
  CHECK(names_in(waiting.get()) == strings{"A"});
}

TEST_CASE("after a commit of unknown fate nothing is acknowledged until a restart") {
  strings causes;
  engine_options options = usual_options();
  options.on_failure = [&](const std::string& cause) { causes.push_back(cause); };
  rig r{options};
  r.add("1", comment("a"));
  const grant held = r.claim();
  r.add("2", comment("b"));

  const bool written = GENERATE(false, true);
  r.server.faults.write = [=](auto) {
    return written ? write_fate::failed_written : write_fate::failed_unwritten;
  };
  CHECK(r.finish(held) == "unavailable");
  r.server.faults = {};
  CHECK(r.finish(held) == "unavailable");
  CHECK(r.submit("3", comment("c")).code() == "unavailable");
  CHECK(r.ask({}).code() == "unavailable");
  // By now the lease has expired, so a report is judged by a receipt that may never have been synced.
  r.server.pass(10s);
  CHECK(r.finish(held) == "unavailable");
  CHECK(causes == strings{"the sync failed"});

  r.restart();
  CHECK(r.finish(held) == "completed");
  CHECK(r.total_of(total::completed) == 1);
  CHECK(names_in(r.claim(10)) == strings{"b"});
}

TEST_CASE_METHOD(verified, "the forge is asked only when something would be superseded") {
  r.add("pr", push("A", 1));
  CHECK(r.finish(r.claim()) == "completed");
  CHECK(asked.empty());
}

TEST_CASE_METHOD(verified, "a claim supersedes only what the forge has moved on from") {
  r.add("pr", push("A", 1));
  r.add("pr", push("B", 2));
  const auto claimed = r.ask({});
  CHECK(r.activity_of("pr") == "asking_forge");
  SECTION("the webhooks were right") {
    answer("B");
    CHECK(names_in(claimed.get()) == strings{"B"});
  }
  SECTION("the older item has the live head") {
    answer("A");
    CHECK(names_in(claimed.get()) == strings{"A"});
    CHECK(r.heartbeat(claimed.get()).get().stale.empty());
    CHECK(r.seen->failures_open == 0);
  }
  SECTION("the forge fails") {
    answer(refuse(refusal_code::unavailable, "no answer"));
    CHECK(names_in(claimed.get()) == strings{"A"});
    CHECK(r.seen->failures_open == 1);
  }
}

TEST_CASE_METHOD(verified, "a worker cannot give up on the head that the forge still has") {
  const item_id id = r.add("pr", push("A", 1));
  const grant held = r.claim();
  r.add("pr", push("B", 2));
  const auto refused = r.report(held, {{.reported = outcome::superseded}});
  answer("A");
  CHECK(refused.get().at(0).state.error().code == refusal_code::not_covered);
  r.report(held, {{.reported = outcome::superseded}});
  answer("B");
  CHECK(r.state_of(id) == "superseded");
}

TEST_CASE_METHOD(verified, "what was read for a report that waits for the forge serves no other request") {
  r.add("pr", push("A", 1));
  const grant held = r.claim();
  const item_id newer = r.add("pr", push("B", 2));
  const progress line{.text = "line\n", .size = 5};
  r.submit("pr", rules::note_progress{held.token, held.items.front()->id, line});
  r.report(held, {{.reported = outcome::superseded, .last_words = line}});
  REQUIRE(r.activity_of("pr") == "asking_forge");
  CHECK(r.submit("pr", rules::park{newer}).code() == "ok");
}

TEST_CASE_METHOD(verified, "no arrival waits for the forge, in any lineage of the claim") {
  r.add("pr", push("A", 1));
  r.add("pr", push("B", 2));
  r.add("other", comment("c"));
  const auto batch = r.ask({.max_items = 2});
  REQUIRE(r.activity_of("other") == "proposing");
  CHECK(r.submit("pr", comment("d")).code() == "ok");
  CHECK(r.submit("other", comment("e")).code() == "ok");
  answer("B");
  CHECK_THAT(names_in(batch.get()), Catch::UnorderedEquals(strings{"B", "c"}));
}

TEST_CASE_METHOD(verified, "a lineage that waits for the forge holds up no other") {
  r.add("pr", push("A", 1));
  r.add("pr", push("B", 2));
  r.add("other", comment("c"));
  const auto slow = r.ask({});
  CHECK(names_in(r.claim()) == strings{"c"});
  answer("B");
  CHECK(names_in(slow.get()) == strings{"B"});
}

}  // namespace headway::test
