#include "actors/rules/coalescing/covering.hpp"

#include <algorithm>

namespace headway::rules {
namespace {

std::optional<retirement> find_cover(const lineage& state, const item_ptr& x, recency& order) {
  if (x->facts.role != item_role::replaceable || x->forced) return std::nullopt;
  const sort_key rank = *state.rank_of(*x);
  selection candidates = same_scale(trait::coverer, rank);
  candidates.from = same_version(trait::coverer, rank).from;
  candidates.arrived_before = next_barrier(state, *x);
  const item_ptr top = state.ranked().last(candidates);
  if (!top) return std::nullopt;

  // If anything covers it, something of the greatest version does.
  candidates.from = same_version(trait::coverer, *state.rank_of(*top)).from;
  std::vector<item_ptr> covers = state.ranked().highest(candidates, max_ties);
  std::erase_if(covers, [&](const item_ptr& y) { return !order.newer(*y, *x); });
  const auto newest = std::ranges::find_if(covers, [&](const item_ptr& y) {
    return std::ranges::none_of(covers, [&](const item_ptr& z) { return order.newer(*z, *y).has_value(); });
  });
  if (newest == covers.end()) return std::nullopt;
  return retirement{x, (*newest)->id, *order.newer(**newest, *x)};
}

}  // namespace

serial next_barrier(const lineage& state, const item& x) {
  const item_ptr barrier = state.in_order().first({.with = trait::barrier, .from = state.place_of(x)});
  return barrier ? barrier->arrival : greatest;
}

std::optional<retirement> cover_of(const lineage& state, const item_ptr& x) {
  recency order{state};
  return find_cover(state, x, order);
}

std::vector<retirement> covered_items(const lineage& state, std::size_t limit) {
  recency order{state};
  std::vector<retirement> found;
  std::size_t uncovered = 0;
  state.in_order().each({trait::supersedable}, [&](const item_ptr& x) {
    if (auto cover = find_cover(state, x, order))
      found.push_back(std::move(*cover));
    else
      ++uncovered;
    return found.size() < limit && uncovered < max_uncovered;
  });
  return found;
}

head_coverage coverage_of(const lineage& state, std::span<const item_ptr> with_head) {
  head_coverage out;
  for (const item_ptr& x : with_head) {
    if (x->facts.role != item_role::replaceable || x->state == item_state::superseded) continue;
    out.covered = true;
    out.current = out.current || !cover_of(state, x);
  }
  return out;
}

}  // namespace headway::rules
