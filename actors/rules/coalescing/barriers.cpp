#include "actors/rules/coalescing/barriers.hpp"

namespace headway::rules {
namespace {

bool have_comparable_versions(const lineage& state, const item& a, const item& b) {
  const version_kind kind = kind_of_version(a, state.policy().order);
  return kind != version_kind::none && kind == kind_of_version(b, state.policy().order);
}

/// The waiting barriers whose versions can be compared with `x`'s, and are no less.
selection barriers_from(const lineage& state, const item& x) {
  const sort_key rank = rank_among_barriers(x, state.policy().order);
  return {trait::barrier, rank, same_scale(trait::barrier, rank).to};
}

}  // namespace

bool stands_before(const lineage& state, const item& first, const item& second) {
  const bool in_order = first.arrival < second.arrival;
  const item& later = in_order ? second : first;
  if (!have_comparable_versions(state, first, second) || first.facts.version == second.facts.version ||
      later.facts.time_lags)
    return in_order;
  return first.facts.version < second.facts.version;
}

bool barrier_between(const lineage& state, const item& first, const item& second) {
  if (!state.in_order().first({trait::barrier})) return false;
  const item_test between = [&](const item_ptr& x) {
    return stands_before(state, first, *x) && stands_before(state, *x, second);
  };
  // It stands before the second by its version or by its arrival, and after the first likewise.
  selection by_version = barriers_from(state, first);
  selection by_both = by_version;
  by_version.to = rank_among_barriers(second, state.policy().order);
  if (!have_comparable_versions(state, first, second))
    by_version.from = same_scale(trait::barrier, by_version.to).from;
  by_both.arrived_before = second.arrival;
  return state.ranked().first(by_version, between) || state.ranked().first(by_both, between) ||
         state.in_order().first({trait::barrier, state.place_of(first), state.place_of(second)}, between);
}

selection before_next_barrier(const lineage& state, trait with, const item& x) {
  selection ranks{with};
  const item_test is_after = [&](const item_ptr& barrier) { return stands_before(state, x, *barrier); };
  if (const item_ptr next = state.ranked().first(barriers_from(state, x), is_after)) {
    ranks.to = *state.rank_of(*next);
    ranks.to[0] = state.rank_of(x)->front();
  }
  const item_ptr next = state.in_order().first({.with = trait::barrier, .from = state.place_of(x)});
  if (next && !have_comparable_versions(state, x, *next)) ranks.arrived_before = next->arrival;
  return ranks;
}

item_ptr standing_before(const lineage& state, trait with, const item& x) {
  const item_test is_before = [&](const item_ptr& y) { return stands_before(state, *y, x); };
  item_ptr found;
  each_scale(state.ranked(), {with}, state.policy().order, [&](selection scale, const item& lowest) {
    const bool comparable = have_comparable_versions(state, lowest, x);
    if (!comparable || x.facts.time_lags)
      found = state.ranked().first({with, scale.from, scale.to, x.arrival}, is_before);
    if (comparable && !found) {
      scale.to = rank_among_barriers(x, state.policy().order);
      scale.to[0] = scale.from[0];
      found = state.ranked().first(scale, is_before);
    }
    return !found;
  });
  return found;
}

bool is_overtaken(const lineage& state, const item& barrier) {
  return state.in_order().first({trait::started}, [&](const item_ptr& x) {
    return stands_before(state, barrier, *x);
  }) != nullptr;
}

}  // namespace headway::rules
