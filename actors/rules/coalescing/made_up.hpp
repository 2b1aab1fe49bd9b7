// Events that the head reconciler has made up, and their own webhooks, which may still come. Such an event
// has zeros for its `before`, since only the state that it led to is known.
#pragma once

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// Whether `made` is a push that was made up for the event `told`, if the two have the same head.
[[nodiscard]] bool is_push_made_up_for(const item_facts& made, const item_facts& told);

[[nodiscard]] bool is_made_up_close(const item_facts& facts);

/// The close that the lineage has already, if either that or the one which arrives was made up. Or null.
[[nodiscard]] item_ptr same_close_as(const lineage& state, const item_facts& told);

}  // namespace headway::rules
