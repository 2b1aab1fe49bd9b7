// When a commit's status must be written. A write is an item in a lane of Headway's own. It only names the
// commit, whose status is worked out when its turn comes, so none that is out of date is ever sent.
#pragma once

#include <string>

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// Hands over each item whose testimony the decision has changed.
void hand_over_statuses(lineage_edit& next);

/// The lineage of a write, which is its commit's, and what it arrives as.
[[nodiscard]] lineage_key status_key(const item& about);
[[nodiscard]] item_facts status_facts(const handover& owed);
/// A state that may be over in a moment waits for that, and then costs no request.
[[nodiscard]] duration status_delay(const item& about);

/// The group of a write, which is held while the forge takes none for that repository.
[[nodiscard]] std::string repository_group(std::string_view source, std::string_view repository);

}  // namespace headway::rules
