// Reads what earlier formats wrote in another way.
#pragma once

#include <cstddef>

#include "store/format/archive.hpp"
#include "store/model/item.hpp"

namespace headway::store {

/// Formats 1 and 2 had this many states and totals, and stored their counts without a length.
inline constexpr std::size_t states_in_format_2 = 7;
inline constexpr std::size_t totals_in_format_2 = 8;

/// Format 1 did not say which items are pushes, so that is worked out from an item's event and key.
void infer_added_facts(item& x);

/// Reads a record if it has a layout that is no longer written. Otherwise it takes nothing from the input.
[[nodiscard]] bool read_earlier_layout(decoder& in, lane_record& lane);
[[nodiscard]] bool read_earlier_layout(decoder& /*in*/, auto& /*record*/) {
  return false;
}

}  // namespace headway::store
