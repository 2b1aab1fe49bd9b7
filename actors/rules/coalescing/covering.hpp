// Which items of a coalescing lineage something newer has made pointless.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "actors/rules/coalescing/newer.hpp"
#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// A search for covered items gives up after passing this many that are not. Those behind them are
/// found as the lineage moves on, and always before their turn.
inline constexpr std::size_t max_uncovered = 64;

/// Whether `y` is a push that would only do the work of `x` over again.
[[nodiscard]] bool repeats(const lineage& state, const item& y, const item& x);

/// What covers an item, whatever its own state; the newest if several do.
[[nodiscard]] std::optional<retirement> cover_of(const lineage& state, const item_ptr& x);

/// Whether something covers a replaceable item, or would if it were of the same work.
[[nodiscard]] bool is_outdated(const lineage& state, const item_ptr& x);

/// The waiting items that are covered, in the order of arrival.
[[nodiscard]] std::vector<retirement> covered_items(const lineage& state, std::size_t limit);

struct head_coverage {
  bool covered = false;  ///< The head has run or will, or has been given up on.
  bool current = false;  ///< And it is not outdated.
  bool ignored = false;  ///< A rule has kept its push out of the lane.
};

/// `with_head` are the lineage's items that have that head.
[[nodiscard]] head_coverage coverage_of(const lineage& state, std::string_view head,
                                        std::span<const item_ptr> with_head);

}  // namespace headway::rules
