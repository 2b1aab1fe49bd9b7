#include "actors/supervisor/lease_table.hpp"

#include <algorithm>

namespace headway::actors {
namespace {

claim_identity identity_of(const lease& of) {
  return {of.lane, of.terms.worker, of.terms.claim_id};
}

auto place_among(std::vector<lease::member>& members, const item& x) {
  const auto order = [](const item& of) { return std::pair{of.lease->position, of.id}; };
  return std::ranges::lower_bound(members, order(x), {}, [&](const auto& m) { return order(*m.item); });
}

}  // namespace

void lease::update(const msg::leased_item& held) {
  member& it = *place_among(members, *held.item);
  it = {held.item, held.stale, held.stale && it.told && it.item->ending == held.item->ending};
}

lease& lease_table::enter(const item_ptr& held, steady_time now, duration period, duration runtime_left) {
  const item& x = *held;
  const auto [found, added] = leases_.try_emplace({x.lane, x.lease->token});
  lease& it = found->second;
  if (added) {
    it = {.lane = x.lane, .terms = *x.lease, .limit = now + runtime_left};
    set_deadline(it, std::min(now + period, it.limit));
    // A restart revives a lease whose expiry was not written, beside the one that replaced it.
    const lease* namesake = find(identity_of(it));
    if (!it.terms.claim_id.empty() &&
        (!namesake || namesake->expired() || namesake->terms.since < it.terms.since))
      by_claim_[identity_of(it)] = it.terms.token;
  }
  by_lineage_[{x.lane, x.key}].insert(it.terms.token);

  const auto place = place_among(it.members, x);
  if (place == it.members.end() || place->item->id != x.id) it.members.insert(place, {held});
  return it;
}

std::vector<lease*> lease_table::drop_others(const msg::holding& still) {
  const auto tokens = by_lineage_.extract({still.lane, still.key});
  if (!tokens) return {};
  std::vector<lease*> touched;
  for (const lease_token& token : tokens.mapped()) {
    lease& it = leases_.at({still.lane, token});
    std::erase_if(it.members, [&](const lease::member& m) {
      return m.item->key == still.key && std::ranges::none_of(still.items, [&](const msg::leased_item& held) {
               return held.item->id == m.item->id && held.item->lease->token == token;
             });
    });
    touched.push_back(&it);
  }
  return touched;
}

void lease_table::erase(const lease& empty) {
  const lease_id id = empty.id();
  if (find(identity_of(empty)) == &empty) by_claim_.erase(identity_of(empty));
  deadlines_.erase({empty.deadline, id});
  leases_.erase(id);
}

void lease_table::set_deadline(lease& of, steady_time to) {
  deadlines_.erase({of.deadline, of.id()});
  of.deadline = to;
  deadlines_.emplace(to, of.id());
}

lease* lease_table::find(const lease_id& id) {
  const auto found = leases_.find(id);
  return found == leases_.end() ? nullptr : &found->second;
}

lease* lease_table::find(const claim_identity& claim) {
  const auto found = by_claim_.find(claim);
  return found == by_claim_.end() ? nullptr : find(lease_id{std::get<lane_name>(claim), found->second});
}

}  // namespace headway::actors
