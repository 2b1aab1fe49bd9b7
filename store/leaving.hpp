// Reads what a move takes from one lane to another.
#pragma once

#include <cstddef>

#include "store/view.hpp"

namespace headway::store {

/// With at most `limit` items.
[[nodiscard]] leaving_lineage read_leaving(view& stored, const lane_name& from, const lane_name& to,
                                           const lineage_key& key, std::size_t limit);

struct leaving_keys {
  transaction changes;
  bool has_more = false;
};

/// Moves some of what a lane remembers apart from its lineages: its legacy keys, and the delivery ids that
/// made no item.
[[nodiscard]] leaving_keys read_leaving_keys(view& stored, const lane_name& from, const lane_name& to,
                                             std::size_t limit);

/// Whether a lane has anything that a move would take, or is owed anything.
[[nodiscard]] bool has_anything_to_move(view& stored, const lane_name& lane);

}  // namespace headway::store
