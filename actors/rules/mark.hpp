// Which finished items a lineage holds on to, because a late arrival is judged against them.
#pragma once

#include <cstddef>
#include <vector>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// In a coalescing lane: nothing of a greater version has completed. In a publication lane: it is
/// the published or failed item of a tuple that is not below the fence.
[[nodiscard]] bool belongs_in_mark(const lineage& state, const item& finished);

/// Whether an item of the mark stays there when its retention ends.
[[nodiscard]] bool outlasts_retention(const lineage& state, const item& finished);

/// Finished items that are held, but no longer belong in the mark.
[[nodiscard]] std::vector<item_ptr> outdated_in_mark(const lineage& state, std::size_t limit);

}  // namespace headway::rules
