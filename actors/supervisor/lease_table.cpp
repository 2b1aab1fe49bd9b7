#include "actors/supervisor/lease_table.hpp"

#include <algorithm>
#include <ranges>

#include "actors/rules/publication/legacy_key.hpp"

namespace headway::actors {
namespace {

claim_identity identity_of(const lease& of) {
  return {of.lane, of.terms.worker, of.terms.claim_id};
}

lease::place place_of(const item& x) {
  return {x.lease->position, x.id};
}

}  // namespace

void lease::update(const msg::leased_item& held) {
  member& it = members.at(place_of(*held.item));
  it = {held.item, held.stale,
        held.stale && it.told && it.item->ending == held.item->ending && it.closed == held.closed,
        held.closed};
}

std::vector<item_ptr> lease::items() const {
  std::vector<item_ptr> all;
  all.reserve(members.size());
  for (const member& each : members | std::views::values) all.push_back(each.item);
  return all;
}

std::vector<item_ptr> lease::items_for(const std::vector<member_report>& reports) {
  if (members.size() <= max_batch_items || !reports.front().id) return items();
  if (by_name.empty())
    for (const auto& [at, each] : members)
      for (std::string& name : rules::names_of(*each.item)) by_name.emplace(std::move(name), at);
  std::vector<item_ptr> named;
  for (const member_report& each : reports)
    for (auto [at, end] = by_name.equal_range(rules::usual_spelling(*each.id)); at != end; ++at)
      if (const auto found = members.find(at->second); found != members.end()) {
        named.push_back(found->second.item);
        break;
      }
  return named;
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
  by_lineage_[{x.lane, x.key}].emplace(it.terms.token, place_of(x));
  if (it.members.try_emplace(place_of(x), lease::member{held}).second) it.by_name.clear();
  return it;
}

std::vector<lease*> lease_table::drop_others(const msg::holding& still) {
  const auto before = by_lineage_.extract({still.lane, still.key});
  if (!before) return {};
  std::vector<lease*> touched;
  for (const auto& [token, at] : before.mapped())
    if (touched.empty() || touched.back()->terms.token != token)
      touched.push_back(&leases_.at({still.lane, token}));
  for (const msg::leased_item& held : still.items)
    before.mapped().erase({held.item->lease->token, place_of(*held.item)});
  for (const auto& [token, at] : before.mapped()) leases_.at({still.lane, token}).members.erase(at);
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
