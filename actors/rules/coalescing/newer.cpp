#include "actors/rules/coalescing/newer.hpp"

#include <algorithm>

namespace headway::rules {
namespace {

std::optional<supersede_reason> only_if(bool holds, supersede_reason reason) {
  return holds ? std::optional{reason} : std::nullopt;
}

/// A run that is held may have been queued before, or be queued next.
int progress_of(run_stage stage) {
  return std::to_underlying(stage == run_stage::held ? run_stage::queued : stage);
}

}  // namespace

bool in_one_order(const item& a, const item& b) {
  return a.facts.work_name() == b.facts.work_name() || (a.facts.tells_state && b.facts.tells_state);
}

std::optional<supersede_reason> recency::newer(const item& y, const item& x) {
  using enum supersede_reason;
  if (y.id == x.id || !in_one_order(y, x)) return std::nullopt;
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
  if (a.stage != b.stage) return only_if(progress_of(a.stage) > progress_of(b.stage), later_stage);
  if (!one_head) return only_if(among.heads.lead_only(b.head, a.head), supersede_reason::commit_chain);
  if (a.base != b.base && !among.bases.empty())
    return only_if(among.bases.lead_only(b.base, a.base), new_base);
  return only_if(y.arrival > x.arrival, same_head);
}

recency::tie& recency::tie_of(const item& x) {
  const lane_order order = state_.policy().order;
  const sort_key rank = rank_in_work(x, order);
  const auto [found, added] = ties_.try_emplace(same_version(trait::any, in_work_of({}, rank)).from);
  tie& among = found->second;
  if (!added) return among;

  for (selection rest{.from = first_work}; const item_ptr next = state_.ranked().first(rest);) {
    const sort_key work = *state_.rank_of(*next);
    std::ranges::move(
        state_.ranked().highest(same_version(trait::any, in_work_of(work, rank)), max_peers + 1),
        std::back_inserter(among.peers));
    rest.from = same_work(trait::any, work).to;
  }
  std::ranges::sort(among.peers, std::greater{}, &item::arrival);
  // Weighing only some of them could miss the link that leads back, or the reopening.
  const bool too_many = among.peers.size() > max_peers;
  const auto& settled = state_.record().settled;
  among.has_reopening = too_many;
  for (const item_ptr& each : among.peers) {
    among.has_reopening = among.has_reopening || each->facts.reopens;
    if (settled && settled->winner == each->id && among.peers.front()->arrival < settled->asked_at)
      among.winner = each->id;
    if (too_many) continue;
    among.heads.add(each->facts.before, each->facts.head);
    among.bases.add(each->facts.base_before, each->facts.base);
  }
  return among;
}

void recency::moves::add(std::string_view from, std::string_view to) {
  if (!from.empty() && !to.empty()) links_.emplace_back(from, to);
}

bool recency::moves::lead_only(std::string_view from, std::string_view to) {
  return reached_from(from).contains(to) && !reached_from(to).contains(from);
}

const std::set<std::string_view>& recency::moves::reached_from(std::string_view start) {
  const auto [found, added] = reachable_.try_emplace(std::string{start});
  std::set<std::string_view>& reached = found->second;
  for (std::vector<std::string_view> open{start}; added && !open.empty();) {
    const std::string_view at = open.back();
    open.pop_back();
    for (const auto& [from, to] : links_)
      if (same_commit(from, at) && reached.insert(to).second) open.push_back(to);
  }
  return reached;
}

recency::window* recency::window_with(const item& x) {
  if (x.facts.version || state_.policy().order == lane_order::arrival) return nullptr;
  const selection scale = same_scale(trait::any, rank_in_work(x, lane_order::source));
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

void recency::find_newer_of_other_work(const item& x, trait with, const item_test& fits,
                                       std::vector<item_ptr>& found) {
  if (!x.facts.tells_state) return;
  each_scale(state_.ranked(), {with}, state_.policy().order, [&](const selection& scale, const item& lowest) {
    if (lowest.facts.work_name() == x.facts.work_name()) return true;
    for (const item_ptr& y : state_.ranked().highest(scale, max_peers))
      if (newer(*y, x) && fits(y)) found.push_back(y);
    return true;
  });
}

item_ptr recency::newest_of(const std::vector<item_ptr>& items) {
  const auto found = std::ranges::find_if(items, [&](const item_ptr& y) {
    return std::ranges::none_of(items, [&](const item_ptr& z) { return newer(*z, *y).has_value(); });
  });
  return found == items.end() ? nullptr : *found;
}

}  // namespace headway::rules
