// A claim visits a lineage.
#include <utility>

#include "actors/rules/apply.hpp"
#include "actors/rules/coalescing/barriers.hpp"
#include "actors/rules/coalescing/last_run.hpp"
#include "actors/rules/coalescing/live_head.hpp"
#include "actors/rules/coalescing/sight.hpp"
#include "actors/rules/orders.hpp"
#include "actors/rules/publication/arrival.hpp"
#include "actors/rules/result_keys.hpp"
#include "actors/rules/schedule.hpp"
#include "actors/rules/strangers/admission.hpp"
#include "actors/rules/strangers/provenance.hpp"

namespace headway::rules {
namespace {

/// The forge's word outranks the payloads' order, but does not have one head run twice.
bool must_keep(const lineage& state, const retirement& despite, const claim& asked) {
  if (!asked.checked || !has_live_head(state, despite, *asked.checked)) return false;
  const item_facts& successor = despite.cover->facts;
  return successor.role != item_role::replaceable || !asked.checked->has(successor.head);
}

void keep(lineage_edit& next, const retirement& despite) {
  item x = *despite.retired;
  // Its time was an earlier event's. In a tie with its cover, the forge's word also has it run last.
  if (x.facts.time_lags && despite.reason == supersede_reason::newer_version)
    x.facts.version = despite.cover->facts.version;
  else
    x.forced = true;
  next.remark(x, cause::kept, "it has the head of the open pull request", despite.successor);
  next.put(despite.retired, std::move(x));
}

void issue_review_tuple(lineage_edit& next, item& x) {
  if (x.issued && next.record().reviewing == x.id)
    ++x.issued->claim_generation;
  else
    x.issued = {next.draw(), 1};
  next.record().reviewing = x.id;
}

void await_forge(lineage_edit& next, const item_ptr& turn, const std::string& trouble) {
  constexpr std::chrono::seconds before_asking_again{5};
  item x = *turn;
  x.not_before = next.now() + before_asking_again;
  x.changed_at = next.now();  // By this a delay can tell that the clock has been set back since.
  if (x.history.empty() || x.history.back().why != cause::awaited_forge)
    next.remark(x, cause::awaited_forge, trouble);
  next.put(turn, std::move(x));
}

/// It ends the decision, since telling of it may use the one serial that a claim has.
item_ptr skip_untrusted(lineage_edit& next, const item_ptr& turn, const admission& judged) {
  item x = *turn;
  next.skip(x, cause::untrusted);
  x.untrusted = judged.untrusted;
  if (judged.learnt) x.learnt = judged.learnt;
  tell_that_head_waits(next, x);
  next.leave_unfinished();
  return next.put(turn, std::move(x));
}

item_ptr hand_out(lineage_edit& next, const item_ptr& turn, const claim& asked, const admission& judged) {
  lease_terms lease = asked.lease;
  lease.since = next.now();
  lease.first_period = lease.period;
  lease.ready_at = std::max(place_in_queue(next.state(), *turn, next.now()),
                            std::min(next.now(), next.record().free_since));

  item x = *turn;
  x.lease = std::move(lease);
  x.claimed_in = asked.group;
  x.learnt = judged.learnt;
  x.by_stranger = judged.by_stranger;
  allow_head(next.record(), judged.allows);
  x.result_in.reset();
  x.has_printed = false;
  ++x.attempts;
  next.move(x, item_state::processing, cause::claimed);
  if (!next.state().publishes()) issue_review_tuple(next, x);
  x.last_completed_head = last_completed_head(next.record(), x.facts);
  x.overtaken = x.facts.role == item_role::barrier && is_overtaken(next.state(), x);
  x.unseen = x.facts.role == item_role::barrier && is_unseen(next.state(), x);
  // Only a claim that supersedes nothing gets this far with a replaceable comment.
  x.after_close = x.facts.role == item_role::barrier || x.facts.once
                      ? finds_it_closed(next.state(), x)
                      : outrun_by_close(next.state(), turn).has_value();
  if (x.facts.ordered()) {
    begin_run(next, x);
    fix_result_key(next, x);
    next.record().burst_began_at.reset();
  }
  return next.put(turn, std::move(x));
}

/// Finds all covered items before it supersedes any, since a superseded item no longer covers others.
std::size_t sweep(lineage_edit& next, const claim& asked) {
  come_to_rest(next);
  std::vector<retirement> found = retirements(next.state(), max_step);
  if (const item_ptr tied = found.empty() && asked.checked ? next_in_turn(next.state()) : nullptr) {
    settle_tie(next, *tied, *asked.checked);
    come_to_rest(next);
    found = retirements(next.state(), max_step);
  }
  // A late item that goes first may lie beyond where the search for covered ones gave up.
  const item_ptr turn = found.empty() && !next.state().publishes() ? next_in_turn(next.state()) : nullptr;
  if (auto needless = turn ? retirement_at_turn(next.state(), turn, next.now()) : std::nullopt)
    found.push_back(std::move(*needless));

  for (const retirement& each : found)
    if (must_keep(next.state(), each, asked))
      keep(next, each);
    else if (each.reason == supersede_reason::repeat)
      skip_repeat(next, each);
    else if (next.state().publishes())
      retire_redundant(next, each);
    else
      next.retire(each);
  for (const retirement& each : found) pass_on_place(next, each);
  return found.size();
}

/// What has been decided is committed first, so that it is not decided again for each answer.
void leave_open(lineage_edit& next, question open, answer& reply) {
  if (next.changed_items().empty())
    reply.open = std::move(open);
  else
    next.leave_unfinished();
}

/// Deals with the item whose turn it is. False if the lineage must be looked at again.
bool take_turn(lineage_edit& next, const claim& asked, answer& reply) {
  const item_ptr turn = next_in_turn(next.state());
  if (!turn || ready_at(next.state(), *turn, next.now()) > next.now()) return true;
  if (!turn->facts.lock.empty() && turn->facts.lock != asked.lock) {
    reply.needs_lock = turn->facts.lock;
    return true;
  }
  if (lacks_provenance(*turn)) {
    const question open{question_kind::provenance, turn};
    const finding* const read = asked.answer_to(open);
    if (read)
      next.put(turn, with_provenance(*turn, read->facts));
    else
      leave_open(next, open, reply);
    return read == nullptr;
  }
  admission judged = admit(next.state(), *turn, asked);
  if (judged.open) {
    leave_open(next, std::move(*judged.open), reply);
  } else if (judged.trouble) {
    await_forge(next, turn, *judged.trouble);
  } else if (judged.untrusted) {
    item_ptr skipped = skip_untrusted(next, turn, judged);
    if (asked.skips_strangers) reply.untrusted = std::move(skipped);
  } else if (turn->facts.order == comment_order::allow) {
    take_allowance(next, turn, judged);
    // It may now stand in for a push, and only for a stored item is it looked up which result keys are free.
    next.leave_unfinished();
  } else {
    reply.item = hand_out(next, turn, asked, judged);
  }
  return true;
}

}  // namespace

result<answer> apply(lineage_edit& next, const claim& asked) {
  answer reply;
  if (next.state().in_order().first({trait::leased})) return reply;

  // Failing open is for coalescing only: there it wastes a run, here it would publish twice.
  const bool sweeps = next.state().publishes() || !asked.checked || !asked.checked->failed;
  while (reply.changed < max_step) {
    const std::size_t swept = sweeps ? sweep(next, asked) : 0;
    if (swept == 0 && take_turn(next, asked, reply)) return reply;
    reply.changed += std::max<std::size_t>(swept, 1);
  }
  next.leave_unfinished();
  return reply;
}

}  // namespace headway::rules
