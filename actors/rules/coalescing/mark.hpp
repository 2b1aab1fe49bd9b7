// The finished items that a coalescing lineage holds on to, because a late arrival is judged against them:
// its last run, those not older than the newest that has completed, and the latest pushes of a branch. It
// also keeps what must not run again if it comes again: `once` items, and closes that polling has made up.
#pragma once

#include <vector>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// Past this, the earliest to have arrived leave it, and those that never completed before any that did.
inline constexpr std::size_t max_mark_size = 256;

[[nodiscard]] bool belongs_in_mark(const lineage& state, const item& finished);

/// Whether an item of the mark stays there when its retention ends.
[[nodiscard]] bool outlasts_retention(const lineage& state, const item& finished);

/// Finished items that are held, but no longer belong in the mark.
[[nodiscard]] std::vector<item_ptr> outdated_in_mark(const lineage& state, std::size_t limit);

}  // namespace headway::rules
