#include "actors/rules/coalescing/made_up.hpp"

#include <algorithm>

#include "actors/rules/coalescing/newer.hpp"

namespace headway::rules {

bool is_push_made_up_for(const item_facts& made, const item_facts& told) {
  const bool opens = told.reopens || told.action == "opened" || told.action == "open";
  return made.push && is_zeros(made.before) && !told.commenter &&
         (opens || (told.version && told.version == made.version));
}

bool is_made_up_close(const item_facts& facts) {
  return facts.role == item_role::closing && facts.version && is_zeros(facts.before);
}

item_ptr same_close_as(const lineage& state, const item_facts& told) {
  if (told.role != item_role::closing || told.command || !told.version) return nullptr;
  std::vector<item_ptr> known = state.in_order().highest({trait::ordered}, max_peers);
  std::erase_if(known, [](const item_ptr& x) { return x->facts.command; });
  if (is_made_up_close(told)) {
    // The webhook may have come since the reconciler looked.
    const item_ptr newest = recency{state}.newest_of(known);
    return newest && newest->facts.role == item_role::closing ? newest : nullptr;
  }
  const auto stands_for_it = [&](const item_ptr& x) {
    const item_facts& made = x->facts;
    if (!is_made_up_close(made) || made.work_name() != told.work_name()) return false;
    // A forge may give the webhook a later time than its list had. Then nothing may lie between the two.
    return told.version <= made.version || std::ranges::none_of(known, [&](const item_ptr& y) {
             return y != x && y->facts.version >= made.version && y->facts.version <= told.version &&
                    (y->facts.reopens || y->id > x->id);
           });
  };
  const auto found = std::ranges::find_if(known, stands_for_it);
  return found == known.end() ? nullptr : *found;
}

}  // namespace headway::rules
