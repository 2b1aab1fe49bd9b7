// One rule for each command. A rule that refuses has its edit thrown away.
#pragma once

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

// arrival.cpp
result<answer> apply(lineage_edit& next, const enqueue& asked);

// publication.cpp
result<answer> apply(lineage_edit& next, const publish& asked);
result<answer> apply(lineage_edit& next, const import_rows& asked);
result<answer> apply(lineage_edit& next, const set_fence& asked);
result<answer> apply(lineage_edit& next, const reconcile& asked);

// claim.cpp
result<answer> apply(lineage_edit& next, const claim& asked);

/// Supersedes a waiting or parked item. A duplicate leaves the fresher artifact with its successor.
void retire(lineage_edit& next, const retirement& why);

// lease_end.cpp
result<answer> apply(lineage_edit& next, const report& asked);
result<answer> apply(lineage_edit& next, const expire& asked);

// operator.cpp
result<answer> apply(lineage_edit& next, const retry& asked);
result<answer> apply(lineage_edit& next, const park& asked);
result<answer> apply(lineage_edit& next, const cancel& asked);

// retention.cpp
result<answer> apply(lineage_edit& next, const remove_items& asked);
result<answer> apply(lineage_edit& next, const forget& asked);
result<answer> apply(lineage_edit& next, const tidy& asked);

}  // namespace headway::rules
