#include "actors/rules/publication/mark.hpp"

#include "actors/rules/publication/tuples.hpp"

namespace headway::rules {

bool is_at_fence(const lineage& state, const item& finished) {
  return finished.publishes && !below_fence(state, *finished.publishes) &&
         finished.state != item_state::superseded;
}

std::vector<item_ptr> passed_by_fence(const lineage& state, std::size_t limit) {
  const auto& greatest = state.record().greatest;
  if (!greatest) return {};
  return state.ranked().lowest({.with = trait::finished, .to = same_tuple(trait::any, greatest->tuple).from},
                               limit);
}

}  // namespace headway::rules
