#include "actors/rules/coalescing/ties.hpp"

#include <algorithm>

#include "actors/rules/coalescing/newer.hpp"

namespace headway::rules {
namespace {

/// The latest arrival first.
std::vector<item_ptr> rivals_of(const lineage& state, const item& x) {
  if (!x.facts.ordered() || !x.facts.number) return {};
  return state.ranked().highest(same_version(trait::coverer, *state.rank_of(x)), max_peers);
}

}  // namespace

bool is_tied(const lineage& state, const item& x) {
  recency order{state};
  return std::ranges::any_of(rivals_of(state, x), [&](const item_ptr& y) {
    return y->id != x.id && !order.newer(*y, x) && !order.newer(x, *y);
  });
}

void settle_tie(lineage_edit& next, const item& x, const head_check& live) {
  if (live.failed || !is_tied(next.state(), x)) return;
  const std::vector<item_ptr> rivals = rivals_of(next.state(), x);
  const auto winner = std::ranges::find_if(rivals, [&](const item_ptr& y) {
    return y->facts.role == item_role::closing ? live.live_head.empty() : live.has(y->facts.head);
  });
  if (winner != rivals.end()) next.record().settled = {(*winner)->id, live.asked_at.value_or(next.stamp())};
}

}  // namespace headway::rules
