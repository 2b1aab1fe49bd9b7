#include "actors/rules/core/lineage.hpp"

#include <limits>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "store/base/overloaded.hpp"

namespace headway::rules {
namespace {

std::int64_t scale_of(const item& x, bool versioned) {
  std::size_t scale = boost::hash_value(x.facts.event);
  if (versioned) boost::hash_combine(scale, std::pair{x.facts.version->index(), x.ahead});
  return static_cast<std::int64_t>(scale);
}

}  // namespace

lineage::lineage(const lane_policy& policy, lineage_key key, const stored_lineage& stored)
    : policy_{&policy}, key_{std::move(key)}, record_{stored.record.value_or(lineage_record{})} {
  for (const item_ptr& each : stored.held) add(each);
  if (!stored.record) rebuild_record(stored.held);
}

/// Stands in for a record that was damaged. Only a fence whose items have all been removed is lost.
void lineage::rebuild_record(const std::vector<item_ptr>& held) {
  for (const item_ptr& x : held) {
    record_.retained += x->removed ? 0 : 1;
    record_.live += x->live() ? 1 : 0;
    if (x->publishes && (!record_.greatest || *x->publishes > record_.greatest->tuple))
      record_.greatest = {*x->publishes, x->id,
                          ranked_.first(same_tuple(trait::proven, *x->publishes)) != nullptr};
  }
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
  const bool versioned = x.facts.version && policy_->order == lane_order::source;
  const bool links = versioned && !x.facts.before.empty();
  if (x.facts.role != item_role::replaceable && x.facts.role != item_role::closing && !links)
    return std::nullopt;
  const std::int64_t scale = scale_of(x, versioned);
  if (!versioned) return sort_key{scale, x.arrival, 0, x.arrival};
  return std::visit(
      overloaded{[&](timestamp time) { return sort_key{scale, time.seconds, time.nanos, x.arrival}; },
                 [&](std::int64_t number) { return sort_key{scale, number, 0, x.arrival}; }},
      *x.facts.version);
}

bool lineage::holds(const item& x) const {
  const sort_key place = place_of(x);
  return in_order_.first({.from = place, .to = place}) != nullptr;
}

std::vector<item_ptr> lineage::leased() const {
  return in_order_.lowest({trait::leased}, std::numeric_limits<std::size_t>::max());
}

void lineage::add(const item_ptr& x) {
  in_order_.insert(place_of(*x), x);
  if (const auto rank = rank_of(*x)) ranked_.insert(*rank, x);
  ++size_;
}

void lineage::drop(const item& x) {
  in_order_.erase(place_of(x));
  if (const auto rank = rank_of(x)) ranked_.erase(*rank);
  --size_;
}

selection same_scale(trait with, const sort_key& rank) {
  return {with, {rank[0], least, least, least}, {rank[0], greatest, greatest, greatest}};
}

selection same_version(trait with, const sort_key& rank) {
  return {with, {rank[0], rank[1], rank[2], least}, {rank[0], rank[1], rank[2], greatest}};
}

selection same_tuple(trait with, const review_tuple& tuple) {
  return {with,
          {tuple.lease_revision, tuple.claim_generation, least, least},
          {tuple.lease_revision, tuple.claim_generation, greatest, greatest}};
}

}  // namespace headway::rules
