// A publication lineage holds the published and the failed items of tuples that are not below its fence.
#pragma once

#include <vector>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

[[nodiscard]] bool is_at_fence(const lineage& state, const item& finished);

/// Finished items that are held, although the fence has passed them.
[[nodiscard]] std::vector<item_ptr> passed_by_fence(const lineage& state, std::size_t limit);

}  // namespace headway::rules
