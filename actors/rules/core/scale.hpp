// Where the items of a coalescing lineage lie in its tree of ranks.
//
// Items share a *scale* if they are of one work and their versions can be compared. Updates of a closed
// pull request have scales of their own, and so do barriers. The scales of a work lie side by side.
// An item without a version has its arrival in that place.
#pragma once

#include <functional>

#include "actors/rules/core/item_tree.hpp"
#include "store/model/policy.hpp"

namespace headway::rules {

/// A time that was far ahead of the clock is comparable only with its like.
enum class version_kind { none, time, time_ahead, integer };

/// `none` for every item of a lane that goes by arrival.
[[nodiscard]] version_kind kind_of_version(const item& x, lane_order order);

/// A replaceable item whose own payload says that its pull request is closed.
[[nodiscard]] inline bool is_update_of_closed(const item& x) {
  return x.facts.closed && x.facts.role == item_role::replaceable;
}

[[nodiscard]] sort_key rank_in_work(const item& x, lane_order order);
/// For an item that is no barrier, where one with its version and arrival would lie.
[[nodiscard]] sort_key rank_among_barriers(const item& x, lane_order order);

/// Below the ranks of every work, and above those of barriers.
inline constexpr sort_key first_work{8, least, least, least};

/// Where an item with that rank would lie if it were of the same work as the other.
[[nodiscard]] sort_key in_work_of(const sort_key& other, sort_key rank);

[[nodiscard]] selection same_work(trait with, const sort_key& rank);
[[nodiscard]] selection same_scale(trait with, const sort_key& rank);
[[nodiscard]] selection same_version(trait with, const sort_key& rank);

/// Visits each scale that has a selected item, with the first such item, until `visit` returns false.
void each_scale(const item_tree& ranked, selection among, lane_order order,
                const std::function<bool(const selection& scale, const item& lowest)>& visit);

}  // namespace headway::rules
