// When a lineage's items are ready, and when a claim should visit it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "actors/rules/coalescing/covering.hpp"
#include "actors/rules/coalescing/turn.hpp"
#include "actors/rules/core/lineage.hpp"
#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// When an item's retry delay or deferral ends, if it has one. It may lie in the past.
[[nodiscard]] std::optional<time_point> delay_ends(const item& x, time_point now);

/// When the debounce that applies to an item ends, if one does. It may lie in the past.
[[nodiscard]] std::optional<time_point> debounce_ends(const lineage& state, const item& x, time_point now);

/// Since or from when a waiting item may be handed out, once it is its turn.
[[nodiscard]] time_point ready_at(const lineage& state, const item& x, time_point now);

/// The time that gives a waiting item its place among the lineages, before its priority.
[[nodiscard]] time_point place_in_queue(const lineage& state, const item& x, time_point now);

/// An item that was superseded while it waited leaves its place to its successor, if that is earlier.
void pass_on_place(lineage_edit& next, const retirement& done);

/// The waiting and parked items that a claim would retire, under either kind's rules.
[[nodiscard]] std::vector<retirement> retirements(const lineage& state, std::size_t limit);

/// Why the item of a coalescing lane whose turn it is need not run, if it need not.
[[nodiscard]] std::optional<retirement> retirement_at_turn(const lineage& state, const item_ptr& turn,
                                                           time_point now);

/// What has made a leased item pointless, if something has. Nothing stops a `once` item.
[[nodiscard]] std::optional<retirement> staleness_of(const lineage& state, const item_ptr& leased);

/// When a claim should next visit.
[[nodiscard]] std::optional<next_visit> next_visit_of(const lineage& state, time_point now);

}  // namespace headway::rules
