// Stopping a run, and keeping what it prints.
#include <catch2/catch.hpp>

#include "actors/rules/progress.hpp"
#include "store/format/keys.hpp"
#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

std::string output_of(rig& r, item_id id) {
  return store::view{*r.disk}.output_of(id, r.stored(id).outputs.back()).tail;
}

awaited<heartbeat_reply> say(rig& r, const grant& held, const std::string& text,
                             std::optional<std::int64_t> offset = {}) {
  awaited<heartbeat_reply> answer;
  r.server->heartbeat({r.work, held.token, {}, {text, std::ssize(text), offset}}, answer.to_here());
  r.server.run();
  return answer;
}

TEST_CASE_METHOD(rig, "a worker hears at once of a cancel, also if it knew that its item was stale") {
  const item_id stuck = add("pr", push("A", 1));
  const grant held = claim();
  add("pr", push("B", 2));
  CHECK(heartbeat(held).get().cancelled.empty());
  const auto waiting = heartbeat(held, {3s});
  CHECK(submit("pr", rules::cancel{stuck}).code() == "wrong_state");
  CHECK(!waiting.answered());

  CHECK(submit("pr", rules::cancel{.id = stuck, .running = true}).code() == "ok");
  CHECK(waiting.get().cancelled == std::vector{stuck});
  CHECK(claim().items.empty());
  CHECK(finish(held, GENERATE(outcome::completed, outcome::retry, outcome::superseded, outcome::release)) ==
        "failed");
  CHECK(names_in(claim()) == strings{"B"});
}

TEST_CASE_METHOD(rig, "a lease is renewed only while it has a member that is not cancelled") {
  const item_id one = add("1", comment("one"));
  const item_id two = add("2", comment("two"));
  const grant held = claim(2);
  submit("1", rules::cancel{.id = one, .running = true});
  server.pass(6s);
  CHECK(heartbeat(held).get().expires_in == 10s);

  submit("2", rules::cancel{.id = two, .running = true});
  server.pass(6s);
  CHECK(heartbeat(held).get().expires_in == 4s);
  if (GENERATE(false, true)) restart();
  server.pass(10s);
  CHECK(strings{state_of(one), state_of(two)} == strings{"failed", "failed"});
  CHECK(total_of(total::retried) == 0);
}

TEST_CASE_METHOD(rig, "a cancel keeps an error, and ending a wait keeps a force") {
  const item_id id = add("pr", push("A", 1));
  report(claim(), {{.reported = outcome::retry, .error = "no lock"}});
  submit("pr", rules::retry{.id = id, .force = true, .now = true});
  submit("pr", rules::retry{.id = id, .now = true});
  CHECK(stored(id).forced);
  submit("pr", rules::cancel{id});
  CHECK(stored(id).error == "no lock");
}

TEST_CASE("output is added once, and its end is kept in whole characters") {
  const auto then = [](output so_far, const std::string& text, std::optional<std::int64_t> offset = {}) {
    return rules::appended(std::move(so_far), {text, std::ssize(text), offset}, 5);
  };
  const output abc = then({}, "abc");
  CHECK(then(abc, "abc").tail == "bcabc");
  CHECK(then(abc, "abc", 0).tail == "abc");
  CHECK(then(abc, "bcd", 1).tail == "abcd");
  CHECK(then(abc, "z", 9).tail == "z");
  CHECK(then(abc, "z", 9).end == 10);
  CHECK(then(abc, "\u20ac\u20ac").tail == "\u20ac");
}

TEST_CASE_METHOD(rig, "a repeated report adds no output, and a full store drops it and goes on") {
  const item_id id = add("pr", push("A", 1));
  const grant held = claim();
  say(*this, held, "one ");
  server.faults.full = [] { return true; };
  CHECK(say(*this, held, "lost ").code() == "ok");
  server.faults = {};
  for (int sent = 0; sent < 2; ++sent) CHECK(report(held, {{.last_words = {"two", 3}}}).code() == "ok");
  CHECK(output_of(*this, id) == "one two");
}

TEST_CASE("an item keeps the output of five attempts, and takes them with it") {
  engine_options options = usual_options();
  options.lanes.front().retention = 1s;
  rig r{options};
  const auto outputs = [&r] { return r.disk->read()->scan(store::table::outputs, {.limit = 99}).size(); };
  const item_id id = r.add("pr", push("A", 1));
  for (const std::string text : {"1", "2", "3", "4", "5", "6", "7"})
    r.report(r.claim(),
             {{.reported = text == "7" ? outcome::completed : outcome::release, .last_words = {text, 1}}});
  CHECK(output_of(r, id) == "7");
  CHECK(outputs() == 5);
  r.server.pass(5s);
  CHECK(outputs() == 0);
}

}  // namespace

}  // namespace headway::test
