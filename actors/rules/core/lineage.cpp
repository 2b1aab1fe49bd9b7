#include "actors/rules/core/lineage.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace headway::rules {

lineage::lineage(const lane_policy& policy, lineage_key key, const stored_lineage& stored)
    : policy_{&policy}, key_{std::move(key)}, record_{stored.record.value_or(lineage_record{})} {
  for (const item_ptr& each : stored.held) add(each);
  if (!stored.record) rebuild_record(stored.held);
  if (!record_.last_run) rebuild_last_run();
  if (!stored.held.empty()) record_.waiting = std::ranges::count_if(stored.held, &item::waiting);
}

lineage lineage::record_only(const lane_policy& policy, lineage_key key, lineage_record record) {
  lineage made{policy, std::move(key), {std::move(record)}};
  made.whole_ = false;
  return made;
}

/// Stands in for a record that was damaged. Only a fence whose items have all been removed is lost.
void lineage::rebuild_record(const std::vector<item_ptr>& held) {
  for (const item_ptr& x : held) {
    record_.retained += x->removed ? 0 : 1;
    record_.live += x->live() ? 1 : 0;
    if (!x->facts.group.empty()) record_.group = x->facts.group;
    record_.has_priorities = record_.has_priorities || x->facts.priority != duration::zero();
    record_.has_subject = record_.has_subject || !x->facts.subject.empty();
    if (x->publishes && (!record_.greatest || *x->publishes > record_.greatest->tuple))
      record_.greatest = {*x->publishes, x->id,
                          ranked_.first(same_tuple(trait::proven, *x->publishes)) != nullptr};
  }
}

/// For a record of format 1, or one that was damaged. Review tuples rise with each claim.
void lineage::rebuild_last_run() {
  std::vector<item_ptr> runs = in_order_.lowest({trait::started}, size_);
  std::ranges::sort(runs, {}, &item::issued);
  for (const item_ptr& x : runs) {
    record_.last_run = {x->arrival,
                        x->forced || std::ranges::count(x->history, cause::forced, &transition::why) > 0,
                        x->done()};
    if (x->done()) record_.completed_head = x->facts.role == item_role::closing ? "" : x->facts.head;
  }
}

item_ptr lineage::last_run() const {
  if (!record_.last_run) return nullptr;
  const sort_key place{0, 0, 0, record_.last_run->arrival};
  return in_order_.first({.from = place, .to = place});
}

sort_key lineage::place_of(const item& x) const {
  // An imported row keeps its age, so it may belong before what arrived earlier.
  return {0, 0, publishes() ? x.received_at.time_since_epoch().count() : 0, x.arrival};
}

std::optional<sort_key> lineage::rank_of(const item& x) const {
  if (x.publishes) {
    const sort_key age = place_of(x);
    return sort_key{x.publishes->lease_revision, x.publishes->claim_generation, age[2], age[3]};
  }
  if (x.facts.role == item_role::barrier) return rank_among_barriers(x, policy_->order);
  // A plain push takes no part, but its commits still link those that do.
  const bool links = policy_->order == lane_order::source &&
                     (x.facts.on_branch || (x.facts.version && !x.facts.before.empty()));
  return x.facts.ordered() || links ? std::optional{rank_in_work(x, policy_->order)} : std::nullopt;
}

item_ptr lineage::latest(const item& x) const {
  const sort_key place = place_of(x);
  return in_order_.first({.from = place, .to = place});
}

std::vector<item_ptr> lineage::leased() const {
  return in_order_.lowest({trait::leased}, std::numeric_limits<std::size_t>::max());
}

item_ptr lineage::leased_under(const lease_token& token, item_id id) const {
  return in_order_.first({trait::leased},
                         [&](const item_ptr& x) { return x->id == id && x->lease->token == token; });
}

void lineage::add(const item_ptr& x) {
  in_order_.insert(place_of(*x), x);
  if (const auto rank = rank_of(*x)) ranked_.insert(*rank, x);
  ++size_;
  mark_size_ += x->live() ? 0 : 1;
}

void lineage::drop(const item& x) {
  in_order_.erase(place_of(x));
  if (const auto rank = rank_of(x)) ranked_.erase(*rank);
  --size_;
  mark_size_ -= x.live() ? 0 : 1;
}

selection same_tuple(trait with, const review_tuple& tuple) {
  return {with,
          {tuple.lease_revision, tuple.claim_generation, least, least},
          {tuple.lease_revision, tuple.claim_generation, greatest, greatest}};
}

}  // namespace headway::rules
