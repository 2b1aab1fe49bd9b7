// A delivery reaches a coalescing lineage, for the first time or again.
#pragma once

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

result<answer> apply(lineage_edit& next, const enqueue& asked);
result<answer> apply(lineage_edit& next, const note_ignored& asked);

/// A close may be one that polling has brought already, and what acts once may come again after its
/// retention.
[[nodiscard]] bool may_be_known_by_the_mark(const item_facts& facts);

}  // namespace headway::rules
