#pragma once

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// The waiting item that goes first, ready or not, covered or not; null if none waits.
///
/// That is the first to have arrived, unless it must let another go first: a barrier that stands before
/// it, what stands before it if it is a barrier, or an older item, so that the newer has the last word.
[[nodiscard]] item_ptr next_in_turn(const lineage& state);

}  // namespace headway::rules
