// What a lineage owes other lanes: the results that reports carry, notices of what becomes of its items,
// and the statuses of their commits.
#pragma once

#include <span>
#include <string>

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// Hands over the result of an item that has just completed or failed, and notes in the item where it goes.
[[nodiscard]] result<void> hand_over_result(lineage_edit& next, item& x, const reported_result& given);

/// Hands over a notice of each item that the decision has handed out, or brought to an end.
void hand_over_notices(lineage_edit& next);

/// Whether its notices tell what became of a head, and not just of the item.
[[nodiscard]] bool speaks_for_a_head(const item& x);

/// Which item to tell of, when one that speaks for a head is superseded. That is itself, unless another of
/// `same_head` speaks for the head. Then it is nothing, or the one that ended last, if a later run was cut
/// short.
[[nodiscard]] std::optional<item> subject_of_notice(const item& superseded,
                                                    std::span<const item_ptr> same_head);

/// Whether it has a commit's status written.
[[nodiscard]] inline bool is_for_status(const handover& owed) {
  return owed.id.to == status_lane();
}

/// The lineage to which a handover goes, and what it arrives as.
[[nodiscard]] lineage_key destination_of(const handover& owed);
[[nodiscard]] item_facts facts_of(const handover& owed, const lane_policy& to);
[[nodiscard]] command arrival_of(const handover& owed, item_facts facts, packed_body body);

}  // namespace headway::rules
