// A claim visits a lineage.
#include <utility>

#include "actors/rules/apply.hpp"
#include "actors/rules/publication/arrival.hpp"
#include "actors/rules/schedule.hpp"

namespace headway::rules {
namespace {

/// The forge knows better than the order of its webhooks does.
bool has_live_head(const item& x, const claim& asked) {
  return asked.checked && !x.facts.head.empty() && x.facts.head == asked.checked->live_head;
}

void keep(lineage_edit& next, const retirement& despite) {
  item x = *despite.retired;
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

item_ptr hand_out(lineage_edit& next, const item_ptr& turn, lease_terms lease) {
  const auto& due = next.record().next;
  lease.since = next.now();
  lease.first_period = lease.period;
  lease.ready_at =
      std::min(ready_at(next.state(), *turn, next.now()), due ? due->ready_at : time_point::max());

  item x = *turn;
  x.lease = std::move(lease);
  ++x.attempts;
  next.move(x, item_state::processing, cause::claimed);
  if (!next.state().publishes()) issue_review_tuple(next, x);
  if (x.facts.role == item_role::replaceable || x.facts.role == item_role::closing)
    next.record().burst_began_at.reset();
  return next.put(turn, std::move(x));
}

/// Judges all before it retires any, since an item covers others until it is superseded itself.
std::size_t sweep(lineage_edit& next, const claim& asked) {
  std::vector<retirement> found = retirements(next.state(), max_step);
  // A late item that goes first may lie beyond where the search for covered ones gave up.
  const item_ptr turn = found.empty() && !next.state().publishes() ? next_in_turn(next.state()) : nullptr;
  if (auto cover = turn ? cover_of(next.state(), turn) : std::nullopt) found.push_back(std::move(*cover));

  for (const retirement& each : found)
    if (has_live_head(*each.retired, asked))
      keep(next, each);
    else if (next.state().publishes())
      retire_redundant(next, each);
    else
      next.retire(each);
  return found.size();
}

}  // namespace

result<answer> apply(lineage_edit& next, const claim& asked) {
  answer reply;
  if (next.state().in_order().first({trait::leased})) return reply;

  // Failing open is for coalescing only: there it wastes a run, here it would publish twice.
  const bool sweeps = next.state().publishes() || !asked.checked || !asked.checked->failed;
  while (const std::size_t swept = sweeps ? sweep(next, asked) : 0) {
    reply.changed += swept;
    if (reply.changed >= max_step) {
      next.leave_unfinished();
      return reply;
    }
  }
  const item_ptr turn = next_in_turn(next.state());
  if (turn && ready_at(next.state(), *turn, next.now()) <= next.now())
    reply.item = hand_out(next, turn, asked.lease);
  return reply;
}

}  // namespace headway::rules
