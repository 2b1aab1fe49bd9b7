// Which items of a coalescing lineage something newer has made pointless.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "actors/rules/coalescing/newer.hpp"
#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// How many items of one version are weighed against each other. Overlooking one wastes a run.
inline constexpr std::size_t max_ties = 32;

/// A search for covered items gives up after passing this many that are not. Those behind them are
/// found as the lineage moves on, and always before their turn.
inline constexpr std::size_t max_uncovered = 64;

/// The arrival of the first waiting barrier after an item, or `greatest`.
[[nodiscard]] serial next_barrier(const lineage& state, const item& x);

/// What covers an item, whatever its own state; the newest if several do.
[[nodiscard]] std::optional<retirement> cover_of(const lineage& state, const item_ptr& x);

/// The waiting items that are covered, in the order of arrival.
[[nodiscard]] std::vector<retirement> covered_items(const lineage& state, std::size_t limit);

struct head_coverage {
  bool covered = false;  ///< The head has run or will, or has been given up on.
  bool current = false;  ///< And nothing newer covers it.
};

/// `with_head` are the lineage's items that have the head in question.
[[nodiscard]] head_coverage coverage_of(const lineage& state, std::span<const item_ptr> with_head);

}  // namespace headway::rules
