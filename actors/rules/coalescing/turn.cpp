#include "actors/rules/coalescing/turn.hpp"

#include <set>

#include "actors/rules/coalescing/barriers.hpp"
#include "actors/rules/coalescing/newer.hpp"

namespace headway::rules {
namespace {

item_ptr older_than(const lineage& state, const item& x, recency& order) {
  const sort_key rank = *state.rank_of(x);
  item_ptr found;
  const sort_key top = order.peers_of(trait::contender, x).to;
  each_scale(state.ranked(),
             x.facts.tells_state ? selection{trait::contender} : same_work(trait::contender, rank),
             state.policy().order, [&](selection scale, const item&) {
               if (const sort_key own = in_work_of(scale.from, top); own[0] == scale.from[0]) scale.to = own;
               std::size_t seen = 0;
               state.ranked().each(scale, [&](const item_ptr& y) {
                 if (order.newer(x, *y) && !barrier_between(state, x, *y)) found = y;
                 return !found && ++seen < max_peers;
               });
               return !found;
             });
  return found;
}

item_ptr goes_before(const lineage& state, const item& x, recency& order) {
  if (item_ptr barrier = standing_before(state, trait::barrier, x)) return barrier;
  return x.facts.ordered() ? older_than(state, x, order) : standing_before(state, trait::contender, x);
}

}  // namespace

item_ptr next_in_turn(const lineage& state) {
  item_ptr first = state.in_order().first({trait::waiting});
  if (!first || first->facts.role == item_role::plain || state.size() == state.mark_size() + 1) return first;
  recency order{state};
  std::set<item_id> passed;
  for (item_ptr next = first; passed.insert(next->id).second;) {
    item_ptr before = goes_before(state, *next, order);
    if (!before) return next;
    next = std::move(before);
  }
  return first;  // Times and arrivals contradict each other, so arrival decides.
}

}  // namespace headway::rules
