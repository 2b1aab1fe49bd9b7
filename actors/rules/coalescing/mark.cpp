#include "actors/rules/coalescing/mark.hpp"

#include <algorithm>

#include "actors/rules/coalescing/made_up.hpp"
#include "actors/rules/coalescing/newer.hpp"

namespace headway::rules {
namespace {

bool is_last_run(const lineage& state, const item& x) {
  return state.record().last_run && state.record().last_run->arrival == x.arrival;
}

/// It may arrive again, and nothing newer would keep that from running.
bool must_be_recognised(const item& x) {
  return (x.facts.once && x.issued && !x.facts.delivery_id.empty()) || is_made_up_close(x.facts);
}

/// The lowest rank of a scale that the mark keeps, of commands or of the rest.
sort_key mark_floor(const lineage& state, const selection& scale, bool of_commands) {
  // A plain push is kept only because its commits may link pushes that do coalesce.
  const item_ptr latest = state.ranked().last({trait::ordered, scale.from, scale.to});
  if (!latest) return scale.to;
  item_ptr proven;
  state.ranked().each_from_last({trait::proven, scale.from, scale.to}, [&](const item_ptr& x) {
    if (of_commands || !x->facts.command) proven = x;
    return !proven;
  });
  if (!proven) return scale.from;
  return recency{state}.peers_of(trait::any, *proven).from;
}

}  // namespace

bool belongs_in_mark(const lineage& state, const item& finished) {
  if (must_be_recognised(finished)) return true;
  const auto rank = state.rank_of(finished);
  if (!rank || finished.facts.role == item_role::barrier) return false;
  if (is_last_run(state, finished)) return true;
  // A full mark takes in only what has completed, and the latest pushes of a branch.
  if (state.mark_size() >= max_mark_size && !finished.ever_completed && !recency{state}.is_in_chain(finished))
    return false;
  const selection scale = same_scale(trait::any, *rank);
  const sort_key floor = mark_floor(state, scale, finished.facts.command);
  return *rank >= floor || (floor == scale.to && finished.facts.ordered());
}

bool outlasts_retention(const lineage& state, const item& finished) {
  const bool placed_by_sender = finished.facts.version || finished.facts.on_branch;
  return state.holds(finished) &&
         (finished.ever_completed || is_last_run(state, finished) || must_be_recognised(finished) ||
          (placed_by_sender && state.policy().order == lane_order::source));
}

std::vector<item_ptr> outdated_in_mark(const lineage& state, std::size_t limit) {
  std::vector<item_ptr> found;
  const item_test take = [&](const item_ptr& x) {
    if (found.size() < limit && !x->live() && !is_last_run(state, *x)) found.push_back(x);
    return found.size() < limit;
  };
  if (state.mark_size() == 0) return found;
  each_scale(state.ranked(), {trait::finished}, state.policy().order, [&](selection scale, const item&) {
    const sort_key floor = mark_floor(state, scale, false);
    scale.to = mark_floor(state, scale, true);
    state.ranked().each(scale, [&](const item_ptr& x) {
      return *state.rank_of(*x) >= (x->facts.command ? scale.to : floor) || must_be_recognised(*x) || take(x);
    });
    return found.size() < limit;
  });
  if (!found.empty() || state.mark_size() <= max_mark_size) return found;

  limit = std::min(limit, state.mark_size() - max_mark_size);
  for (const trait each : {trait::unproven, trait::proven}) state.in_order().each({each}, take);
  return found;
}

}  // namespace headway::rules
