#include "actors/rules/coalescing/live_head.hpp"

#include <algorithm>

#include "actors/rules/coalescing/newer.hpp"

namespace headway::rules {
namespace {

std::optional<time_point> time_of(const item& x) {
  if (kind_of_version(x, lane_order::source) != version_kind::time) return std::nullopt;
  return to_time_point(std::get<timestamp>(*x.facts.version));
}

/// Whether the answer is from before that item's event, or from before another that the lineage knows.
bool lags(const lineage& state, const head_check& live, const item& behind) {
  return live.updated && live.updated < std::max(last_told(state), time_of(behind));
}

/// The latest arrival first.
std::vector<item_ptr> rivals_of(recency& order, const item& x) {
  if (!x.facts.ordered() || !x.facts.number) return {};
  std::vector<item_ptr> rivals = order.of_same_version(x);
  std::erase_if(rivals,
                [&](const item_ptr& y) { return !has_trait(*y, trait::coverer) || !in_one_order(*y, x); });
  return rivals;
}

}  // namespace

bool is_open(const lineage& state) {
  std::vector<item_ptr> told = state.in_order().highest({trait::ordered}, state.size());
  std::erase_if(told, [](const item_ptr& x) { return x->facts.command || is_update_of_closed(*x); });
  const item_ptr newest = recency{state}.newest_of(told);
  return newest && newest->facts.role != item_role::closing;
}

std::optional<time_point> last_told(const lineage& state) {
  std::optional<time_point> latest;
  for (const item_ptr& x : state.in_order().highest({trait::ordered}, max_peers))
    if (x->facts.tells_state) latest = std::max(latest, time_of(*x));
  return latest;
}

bool has_live_head(const lineage& state, const retirement& despite, const head_check& live) {
  const item& x = *despite.retired;
  if (!despite.cover || !live.has(x.facts.head) || lags(state, live, *despite.cover)) return false;
  // An answer of the item's own second may be from before the push or the close that followed in that second.
  const bool followed =
      despite.reason == supersede_reason::commit_chain || despite.reason == supersede_reason::closed;
  const bool same_second = live.updated && !x.facts.time_lags && time_of(x) &&
                           *live.updated < *time_of(x) + std::chrono::seconds{1};
  return !followed || !same_second;
}

bool is_tied(const lineage& state, const item& x) {
  recency order{state};
  return std::ranges::any_of(rivals_of(order, x), [&](const item_ptr& y) {
    return y->id != x.id && !order.newer(*y, x) && !order.newer(x, *y);
  });
}

void settle_tie(lineage_edit& next, const item& x, const head_check& live) {
  if (live.failed || lags(next.state(), live, x) || !is_tied(next.state(), x)) return;
  recency order{next.state()};
  std::vector<item_ptr> agreeing = rivals_of(order, x);
  std::erase_if(agreeing, [&](const item_ptr& y) {
    return y->facts.role == item_role::closing ? !live.live_head.empty() : !live.has(y->facts.head);
  });
  if (const item_ptr winner = order.newest_of(agreeing))
    next.record().settled = {winner->id, live.asked_at.value_or(next.stamp())};
}

}  // namespace headway::rules
