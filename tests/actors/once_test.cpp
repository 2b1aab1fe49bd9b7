// Commands that change things: they start once, and are told what their author saw.
#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

rules::enqueue once(rules::enqueue item) {
  item.facts.once = true;
  item.reopens_completed = true;
  return item;
}

struct command_rig : rig {
  /// An event of the forge, whose clock is ours but for `skew`.
  rules::enqueue event(const std::string& name, item_role role, duration skew = {}) {
    rules::enqueue made = comment(name);
    made.facts.role = role;
    made.facts.version =
        timestamp{std::chrono::floor<std::chrono::seconds>(server.now() + skew).time_since_epoch().count()};
    return made;
  }

  /// Adds it, and gives it as it was claimed.
  item run(const rules::enqueue& asked) {
    add("pr", asked);
    const grant got = claim();
    REQUIRE(names_in(got) == strings{asked.facts.delivery_id});
    finish(got);
    return *got.items.front();
  }
};

}  // namespace

TEST_CASE_METHOD(rig, "any end of a once item but three fails it, and only an operator repeats it") {
  const item_id id = add("pr", once(push("A", 1)));
  CHECK(finish(claim(), outcome::release) == "pending");
  const grant held = claim();
  const auto ending = GENERATE(std::optional<outcome>{}, outcome::retry, outcome::park, outcome::superseded);
  if (ending) finish(held, *ending);
  server.pass(1min);
  CHECK(state_of(id) == "failed");
  CHECK(submit("pr", once(push("A", 1))).get().status == rules::enqueue_status::duplicate);
  CHECK(submit("pr", rules::retry{.id = id, .automatic = true}).code() == "wrong_state");
  CHECK(claim().items.empty());
  submit("pr", rules::retry{.id = id});
  CHECK(finish(claim()) == "completed");
}

TEST_CASE_METHOD(rig, "a once item is known after its retention, also if it has no key") {
  const auto key = GENERATE(std::optional<std::string>{}, "pr");
  const item_id id = submit(key, once(comment("deploy"))).get().id.value();
  finish(claim());
  submit(stored(id).key.value, rules::remove_items{.ids = {id}, .ended_before = time_point::max()});
  CHECK(state_of(id) == "removed");
  CHECK(submit(key, once(comment("deploy"))).get().status == rules::enqueue_status::duplicate);
  CHECK(submit(key, once(comment("another"))).get().status == rules::enqueue_status::queued);
}

TEST_CASE_METHOD(rig, "nothing newer stops a once item, and nothing older brings it back") {
  add("pr", once(push("B", 2)));
  const grant held = claim();
  rules::enqueue close = push("close", GENERATE(1, 3));
  close.facts.role = item_role::closing;
  add("pr", close);
  CHECK(heartbeat(held).get().stale.empty());
  CHECK(finish(held) == "completed");
  CHECK(finish(claim()) == "completed");
  CHECK(claim().items.empty());
}

TEST_CASE_METHOD(command_rig, "a barrier has been seen only if the last run passed in an earlier second") {
  const auto unseen = [&](const std::string& name, duration skew = {}) {
    return run(event(name, item_role::barrier, skew)).unseen;
  };
  CHECK(unseen("before any run"));
  rules::enqueue plan = event("plan", item_role::replaceable);
  plan.facts.push = true;
  plan.facts.head = "A";
  add("pr", plan);
  const grant planning = claim();
  add("pr", event("during the run", item_role::barrier, 1min));
  server.pass(2s);
  finish(planning);
  const grant early = claim();
  CHECK(early.items.at(0)->unseen);
  finish(early);
  CHECK(unseen("in the same second"));
  server.pass(1s);
  restart();
  CHECK(unseen("delivered late", -2s));
  CHECK_FALSE(unseen("in time"));

  plan.facts.delivery_id = "the same head again";
  add("pr", plan);
  CHECK_FALSE(unseen("after a repeat"));
  rules::enqueue elsewhere = event("on a head that has not run", item_role::barrier);
  elsewhere.facts.head = "B";
  CHECK(run(elsewhere).unseen);

  add("pr", event("second plan", item_role::replaceable));
  report(claim(),
         {GENERATE(member_report{.reported = outcome::failed}, member_report{.reported = outcome::skipped},
                   member_report{.found = verdict::failed})});
  server.pass(2s);
  CHECK(unseen("after a run that did not pass"));
}

TEST_CASE_METHOD(command_rig,
                 "a command on a closed pull request is superseded or told, until it is reopened") {
  const bool payload_says_so = GENERATE(false, true);
  const auto command = [&](const std::string& name, item_role role) {
    rules::enqueue made = event(name, role, -5s);
    made.facts.work = "deploy";
    made.facts.commenter = account{"ann", 0, true};
    made.facts.closed = payload_says_so;
    return made;
  };
  if (!payload_says_so) CHECK_FALSE(run(once(event("close", item_role::closing))).after_close);
  const item_id again = add("pr", command("/preview", item_role::replaceable));
  const item apply = run(command("/apply", item_role::barrier));
  CHECK(apply.after_close);
  CHECK(stored(again).reason == supersede_reason::closed);
  CHECK(run(once(command("/migrate", item_role::plain))).after_close);
  CHECK_FALSE(run(command("thanks", item_role::plain)).after_close);

  submit("pr", rules::retry{.id = apply.id, .force = true});
  const grant forced = claim();
  CHECK_FALSE(forced.items.at(0)->after_close);
  finish(forced);
  server.pass(1s);
  CHECK_FALSE(run(event("on the reopened one", item_role::barrier)).after_close);
}

}  // namespace headway::test
