// What a lineage owes other lanes: the results that reports carry, and notices of what becomes of its items.
#pragma once

#include <span>
#include <string>

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// The subject of an item's result, unless its report names another. Empty for none.
[[nodiscard]] std::string subject_of(const item& claimed, const lane_policy& policy);

/// Hands over the result of an item that has just completed, and notes in the item where it goes.
[[nodiscard]] result<void> hand_over_result(lineage_edit& next, item& x, const reported_result& given);

/// Hands over a notice of each item that the decision has handed out, or brought to an end.
void hand_over_notices(lineage_edit& next);

/// Whether its notices tell what became of a head, and not just of the item.
[[nodiscard]] bool speaks_for_a_head(const item& x);

/// Whether to say nothing of a superseded item that speaks for a head, since another of `same_head` does.
[[nodiscard]] bool another_has_its_head(const item& superseded, std::span<const item_ptr> same_head);

/// The lineage to which a handover goes, and what it arrives as.
[[nodiscard]] lineage_key destination_of(const handover& owed);
[[nodiscard]] item_facts facts_of(const handover& owed);
[[nodiscard]] command arrival_of(const handover& owed, item_facts facts, packed_body body);

}  // namespace headway::rules
