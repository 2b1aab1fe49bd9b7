#include "actors/rules/mark.hpp"

#include <algorithm>

#include "actors/rules/publication/tuples.hpp"

namespace headway::rules {

bool belongs_in_mark(const lineage& state, const item& finished) {
  const auto rank = state.rank_of(finished);
  if (!rank) return false;
  if (finished.publishes)
    return !below_fence(state, *finished.publishes) && finished.state != item_state::superseded;
  selection greater = same_scale(trait::proven, *rank);
  greater.from = same_version(trait::proven, *rank).to;
  return !state.ranked().first(greater);
}

bool outlasts_retention(const lineage& state, const item& finished) {
  if (state.publishes()) return false;  // The fence says all that matters.
  return finished.ever_completed || (finished.facts.version && state.policy().order == lane_order::source);
}

std::vector<item_ptr> outdated_in_mark(const lineage& state, std::size_t limit) {
  const item_tree& ranked = state.ranked();
  if (state.publishes()) {
    const auto& greatest = state.record().greatest;
    if (!greatest) return {};
    return ranked.lowest({.with = trait::finished, .to = same_tuple(trait::any, greatest->tuple).from},
                         limit);
  }

  std::vector<item_ptr> found;
  selection scales{trait::proven};
  while (const item_ptr newest = ranked.last(scales)) {
    const sort_key rank = *state.rank_of(*newest);
    selection older = same_scale(trait::finished, rank);
    older.to = same_version(trait::any, rank).from;
    std::ranges::move(ranked.lowest(older, limit - found.size()), std::back_inserter(found));
    scales.to = older.from;
  }
  return found;
}

}  // namespace headway::rules
