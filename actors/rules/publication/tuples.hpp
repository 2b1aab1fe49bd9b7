// Which items of a publication lineage must not be published.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// As in `run 42` or `run 42 (attempt 2)`.
[[nodiscard]] std::string describe(const producer& run);

[[nodiscard]] bool below_fence(const lineage& state, const review_tuple& tuple);

/// For a tuple that is not below the fence.
[[nodiscard]] bool is_published(const lineage& state, const review_tuple& tuple);

/// The item that stands for a tuple which is not below the fence: the first there is of the
/// published one, the leased one, the oldest waiting one, the oldest parked one, the last failed one.
[[nodiscard]] item_ptr item_for(const lineage& state, const review_tuple& tuple);

/// Why a finished publication must stay so, if it must.
[[nodiscard]] std::optional<std::string_view> bar_to_publishing(const lineage& state, const item& x);

/// Why a live item would be retired if no lease stood in the way.
[[nodiscard]] std::optional<retirement> redundancy_of(const lineage& state, const item_ptr& x);

struct redundant_items {
  std::vector<retirement> eligible;
  std::size_t protected_by_lease = 0;
  std::optional<sort_key> next;  ///< The rank to go on from, if the search was cut short.
};

/// Looks at the live items from a rank on, until it has `limit` that can be retired.
[[nodiscard]] redundant_items find_redundant(const lineage& state, std::size_t limit,
                                             const sort_key& from = selection{}.from);

}  // namespace headway::rules
