#include "actors/rules/covering.hpp"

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
  item_ptr newest;
  std::optional<retirement> found;
  for (const item_ptr& y : state.ranked().highest(candidates, max_ties)) {
    if (y->id == x->id) continue;
    if (const auto reason = order.newer(*y, *x); reason && (!newest || order.newer(*y, *newest))) {
      newest = y;
      found = {x, y->id, *reason};
    }
  }
  return found;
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
