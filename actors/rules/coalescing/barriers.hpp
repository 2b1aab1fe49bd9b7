// Where a command stands among the pushes, closes and other commands of its lineage.
#pragma once

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// For two items of which one at least is a barrier: by their versions, or else by arrival.
[[nodiscard]] bool stands_before(const lineage& state, const item& first, const item& second);

/// Whether a waiting barrier stands after the first and before the second.
[[nodiscard]] bool barrier_between(const lineage& state, const item& first, const item& second);

/// Narrows the ranks of `x`'s scale by leaving out some that stand after a waiting barrier that `x`
/// stands before. It only saves looking at them.
[[nodiscard]] selection before_next_barrier(const lineage& state, trait with, const item& x);

/// A waiting item with the trait that stands before `x`, or null.
[[nodiscard]] item_ptr standing_before(const lineage& state, trait with, const item& x);

/// Whether a replaceable or closing item that stands after the barrier has been handed out.
[[nodiscard]] bool is_overtaken(const lineage& state, const item& barrier);

}  // namespace headway::rules
