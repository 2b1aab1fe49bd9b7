// Results reach a publication lineage, one by one or from an older queue.
#pragma once

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

result<answer> apply(lineage_edit& next, const publish& asked);
result<answer> apply(lineage_edit& next, const import_rows& asked);
result<answer> apply(lineage_edit& next, const set_fence& asked);
result<answer> apply(lineage_edit& next, const reconcile& asked);

/// The fence learns from the items of its tuple, which a move may have brought.
void inform_fence(lineage_edit& next);

/// Supersedes a waiting or parked item. A duplicate leaves the fresher artifact with its successor.
void retire_redundant(lineage_edit& next, const retirement& why);

/// Gives an item that is not leased a fresher artifact, and reopens it if it has failed.
void replace_artifact(lineage_edit& next, item& x, artifact fresher, std::optional<item_id> from = {});

}  // namespace headway::rules
