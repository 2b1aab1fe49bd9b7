// A delivery reaches a coalescing lineage, for the first time or again.
#pragma once

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

result<answer> apply(lineage_edit& next, const enqueue& asked);
result<answer> apply(lineage_edit& next, const note_ignored& asked);

}  // namespace headway::rules
