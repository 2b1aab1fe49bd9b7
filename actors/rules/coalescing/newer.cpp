#include "actors/rules/coalescing/newer.hpp"

#include <algorithm>

namespace headway::rules {
namespace {

std::optional<supersede_reason> only_if(bool holds, supersede_reason reason) {
  return holds ? std::optional{reason} : std::nullopt;
}

}  // namespace

std::optional<supersede_reason> recency::newer(const item& y, const item& x) {
  using enum supersede_reason;
  if (y.id == x.id || y.facts.work_name() != x.facts.work_name()) return std::nullopt;
  if (is_update_of_closed(y) != is_update_of_closed(x))
    return only_if(is_update_of_closed(x), y.facts.role == item_role::closing ? closed : while_closed);

  const version_kind kind = kind_of_version(x, state_.policy().order);
  if (kind != kind_of_version(y, state_.policy().order)) return std::nullopt;
  if (kind == version_kind::none) return newer_without_version(y, x);
  if (y.facts.version != x.facts.version) return only_if(y.facts.version > x.facts.version, newer_version);
  return newer_in_tie(y, x);
}

std::optional<supersede_reason> recency::newer_without_version(const item& y, const item& x) {
  window* const latest = window_with(y.arrival < x.arrival ? y : x);
  if (!latest) return only_if(y.arrival > x.arrival, supersede_reason::later_arrival);
  if (!latest->chain) latest->chain.emplace(latest->items);
  return latest->chain->newer(y, x);
}

std::optional<supersede_reason> recency::newer_in_tie(const item& y, const item& x) {
  using enum supersede_reason;
  const item_facts& a = y.facts;
  const item_facts& b = x.facts;
  tie& among = tie_of(x);
  const bool one_head = same_commit(a.head, b.head);
  if (among.winner == y.id || among.winner == x.id) return only_if(among.winner == y.id, live_head);
  if (a.role == item_role::closing || b.role == item_role::closing) {
    const bool may_follow_a_close = b.reopens || (b.push && among.has_reopening && !one_head);
    return only_if(b.role != item_role::closing && !may_follow_a_close, closed);
  }
  if (a.stage != b.stage) return only_if(a.stage > b.stage, later_stage);
  if (one_head) return only_if(y.arrival > x.arrival, same_head);
  return only_if(leads(among, x, y) && !leads(among, y, x), supersede_reason::commit_chain);
}

recency::tie& recency::tie_of(const item& x) {
  const selection version = same_version(trait::any, *state_.rank_of(x));
  const auto [found, added] = ties_.try_emplace(version.from);
  tie& among = found->second;
  if (!added) return among;

  const std::vector<item_ptr> peers = state_.ranked().highest(version, max_peers + 1);
  // Weighing only some of them could miss the link that leads back, or the reopening.
  const bool too_many = peers.size() > max_peers;
  const auto& settled = state_.record().settled;
  among.has_reopening = too_many;
  for (const item_ptr& each : peers) {
    among.has_reopening = among.has_reopening || each->facts.reopens;
    if (!too_many && !each->facts.before.empty() && !each->facts.head.empty()) among.links.push_back(each);
    if (settled && settled->winner == each->id && peers.front()->arrival < settled->asked_at)
      among.winner = each->id;
  }
  return among;
}

bool recency::leads(tie& among, const item& from, const item& to) {
  const auto [found, added] = among.reachable.try_emplace(from.facts.head);
  head_set& heads = found->second;
  for (std::vector<std::string_view> open{from.facts.head}; added && !open.empty();) {
    const std::string_view head = open.back();
    open.pop_back();
    for (const item_ptr& link : among.links)
      if (same_commit(link->facts.before, head) && heads.insert(link->facts.head).second)
        open.push_back(link->facts.head);
  }
  return heads.contains(to.facts.head);
}

recency::window* recency::window_with(const item& x) {
  if (x.facts.version || state_.policy().order == lane_order::arrival) return nullptr;
  const selection scale = same_scale(trait::any, *state_.rank_of(x));
  const auto [found, added] = windows_.try_emplace(scale.from[0]);
  std::vector<item_ptr>& items = found->second.items;
  if (const item_ptr last = added ? state_.ranked().last(scale) : nullptr; last && last->facts.on_branch) {
    items = state_.ranked().highest(scale, max_peers);
    std::ranges::reverse(items);
  }
  return !items.empty() && items.front()->arrival <= x.arrival ? &found->second : nullptr;
}

selection recency::peers_of(trait with, const item& x) {
  const window* const latest = window_with(x);
  if (!latest) return same_version(with, *state_.rank_of(x));
  return {with, *state_.rank_of(*latest->items.front()), *state_.rank_of(*latest->items.back())};
}

void recency::find_newer(const item& x, const selection& among, const item_test& fits,
                         std::vector<item_ptr>& found) {
  const auto search = [&](const selection& range) {
    std::optional<sort_key> floor;
    std::size_t seen = 0;
    state_.ranked().each_from_last(range, [&](const item_ptr& y) {
      if (floor && *state_.rank_of(*y) < *floor) return false;
      if (newer(*y, x) && fits(y)) {
        found.push_back(y);
        if (!floor) floor = peers_of(among.with, *y).from;
      }
      return ++seen < max_peers;
    });
    return true;
  };
  const sort_key rank = *state_.rank_of(x);
  if (is_update_of_closed(x))
    each_scale(state_.ranked(), same_work(among.with, rank), state_.policy().order,
               [&](const selection& scale, const item& lowest) {
                 return is_update_of_closed(lowest) || search(scale);
               });
  search({among.with, peers_of(among.with, x).from, std::min(among.to, same_scale(among.with, rank).to),
          among.arrived_before});
}

item_ptr recency::newest_of(const std::vector<item_ptr>& items) {
  const auto found = std::ranges::find_if(items, [&](const item_ptr& y) {
    return std::ranges::none_of(items, [&](const item_ptr& z) { return newer(*z, *y).has_value(); });
  });
  return found == items.end() ? nullptr : *found;
}

}  // namespace headway::rules
