#include "tests/actors/simulation/checker/coalescing.hpp"

#include "tests/actors/plain/plain_rules.hpp"

namespace headway::sim::coalescing {
namespace {

test::plain_rules rules_of(const lineage_model& lineage) {
  test::plain_rules plain{.policy = *lineage.policy, .settled = lineage.settled};
  for (const item_id id : lineage.held) plain.items.push_back(&lineage.by_id.at(id));
  return plain;
}

const item* last_run_of(const lineage_model& lineage) {
  for (const item& x : lineage.items())
    if (lineage.last_run && x.arrival == lineage.last_run->arrival) return &x;
  return nullptr;
}

bool is_repeat(const lineage_model& lineage, const item& x) {
  const item* last = last_run_of(lineage);
  return last && lineage.last_run->completed && rules_of(lineage).repeats(x, *last);
}

const item* due_to_reopen(const lineage_model& lineage) {
  const item* last = last_run_of(lineage);
  if (!last || lineage.any([](const item& x) { return x.lease.has_value(); })) return nullptr;
  return rules_of(lineage).to_reopen(*last, lineage.last_run->forced);
}

/// A comment that is no later than the close which has just run. The simulated ones never say `closed`.
bool is_after_close(const lineage_model& lineage, const item& x) {
  const item* last = last_run_of(lineage);
  return x.facts.commenter && !x.forced && last && last->facts.role == item_role::closing &&
         (!x.facts.version || !last->facts.version || x.facts.version <= last->facts.version);
}

std::string head_for(const lineage_model& lineage, const item& x) {
  const bool own = x.facts.role == item_role::replaceable && !x.facts.command;
  std::string found;
  for (const auto& [work, head] : lineage.completed_heads)
    if (own ? work == x.facts.work_name() : lineage.push_work.value_or(work) == work) found = head;
  return found;
}

}  // namespace

bool is_covered(const lineage_model& lineage, const item& x) {
  return lineage.policy->kind == lane_kind::coalescing && rules_of(lineage).covered(x);
}

void check_superseding(findings& out, const lineage_model& found, const lineage_model& lineage,
                       const item& before, const item& after) {
  const item_id named = after.superseded_by.value_or(item_id{});
  out.require(found.by_id.contains(named), "a superseded item names its successor", after);
  if (out.broken) return;
  const item& successor = lineage.by_id.at(named);
  if (after.reason == supersede_reason::closed && is_after_close(lineage, before) &&
      &successor == last_run_of(lineage))
    return;
  if (after.reason == supersede_reason::repeat) {
    out.require(is_repeat(lineage, before) && &successor == last_run_of(lineage) &&
                    rules_of(lineage).may_go_next(before),
                "a repeat is of the last run, and is judged in its turn", after);
    return;
  }
  if (lineage.policy->order == lane_order::source && !before.facts.source.empty() && before.facts.number &&
      successor.facts.number)
    out.require(successor.facts.number >= before.facts.number, "the newest head is never superseded", after);
  // A claim judges all that it can before it retires any. It may go on to settle a tie, and the record then
  // has only that one.
  test::plain_rules midway = rules_of(lineage);
  midway.settled = lineage.settled_before;
  if (after.reason == supersede_reason::live_head && lineage.settled &&
      lineage.settled != lineage.settled_before)
    midway.settled = {named, lineage.settled->asked_at};
  const bool covered = rules_of(found).is_newest_cover(found.by_id.at(named), before) ||
                       rules_of(lineage).is_newest_cover(successor, before) ||
                       midway.is_newest_cover(successor, before);
  out.require(before.state != item_state::parked && covered, "only its newest cover supersedes an item",
              after);
  if (successor.removed) out.saw("the mark covered a late item");
}

void check_hand_out(findings& out, const lineage_model& lineage, const item& leased, bool may_fail_open) {
  const item& waiting = lineage.by_id.at(leased.id);
  const test::plain_rules plain = rules_of(lineage);
  out.require(may_fail_open || !plain.covered(waiting), "a covered item is not handed out", leased);
  out.require(may_fail_open || !is_repeat(lineage, waiting), "no head runs twice in a row", leased);
  out.require(plain.may_go_next(waiting), "a lineage hands out its items in order", leased);
  if (lineage.any([&](const item& x) { return x.waiting() && x.arrival < leased.arrival; }))
    out.saw("a late item went first");

  const bool overtaken = leased.facts.role == item_role::barrier && plain.overtaken(leased);
  out.require(leased.overtaken == overtaken && leased.last_completed_head == head_for(lineage, leased),
              "a claim says what ran before it", leased);
  if (leased.facts.commenter && (leased.facts.role != item_role::plain || leased.facts.once))
    out.require(leased.after_close == is_after_close(lineage, leased), "a command is told of a close",
                leased);
  if (overtaken) out.saw("a command was overtaken");

  const review_tuple issued = leased.issued.value_or(review_tuple{});
  const review_tuple last = lineage.last_issued.value_or(review_tuple{});
  out.require(
      issued > last && (issued.lease_revision > last.lease_revision || leased.id == lineage.last_issued_to),
      "review tuples only rise", leased);
}

void check_reopening(findings& out, const lineage_model& lineage, const item& reopened) {
  const auto is_due = [&reopened](const lineage_model& in) {
    const item* due = due_to_reopen(in);
    return due && due->id == reopened.id;
  };
  // A claim comes to rest both before and after the forge settles a tie.
  lineage_model unsettled = lineage;
  unsettled.settled = lineage.settled_before;
  out.require(is_due(lineage) || is_due(unsettled), "only the newest item is reopened", reopened);
}

void follow_runs(lineage_model& lineage, const item& before, const item& after) {
  if (!after.facts.ordered()) return;
  const bool completes = after.done() && !before.done();
  if ((after.lease && !before.lease) || (completes && !before.lease))
    lineage.last_run = {after.arrival, after.forced};
  if (!completes) return;
  lineage.last_run->completed = true;
  if (after.facts.command) return;
  if (after.facts.role == item_role::closing)
    lineage.completed_heads.clear();
  else if (!after.facts.head.empty() && after.found == verdict::passed)
    lineage.completed_heads.emplace_back(after.facts.work_name(), after.facts.head);
}

void check_at_rest(findings& out, const lineage_model& lineage) {
  if (const item* due = due_to_reopen(lineage))
    out.require(false, "a lineage comes to rest on its newest item", *due);
  const test::plain_rules plain = rules_of(lineage);
  for (const item& x : lineage.items()) {
    const bool needed = &x == last_run_of(lineage) ||
                        (x.facts.ordered() && x.ever_completed && !lineage.any([&](const item& y) {
                          return y.facts.ordered() && y.facts.work_name() == x.facts.work_name() &&
                                 (x.facts.command || !y.facts.command) && y.ever_completed &&
                                 plain.newer(y, x);
                        }) &&
                         !x.facts.on_branch);
    out.require(!needed || lineage.held.contains(x.id), "the mark keeps the last run and the newest", x);
  }
}

}  // namespace headway::sim::coalescing
