// One rule for each command that both kinds of lane take. A rule that refuses has its edit thrown away.
#pragma once

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

// claim.cpp
result<answer> apply(lineage_edit& next, const claim& asked);

// lease_end.cpp
result<answer> apply(lineage_edit& next, const report& asked);
result<answer> apply(lineage_edit& next, const expire& asked);
result<answer> apply(lineage_edit& next, const note_progress& asked);

// admin.cpp
result<answer> apply(lineage_edit& next, const retry& asked);
result<answer> apply(lineage_edit& next, const park& asked);
result<answer> apply(lineage_edit& next, const cancel& asked);
result<answer> apply(lineage_edit& next, const act_on_all& asked);

// move.cpp
result<answer> apply(lineage_edit& next, const take_over& asked);

// retention.cpp
result<answer> apply(lineage_edit& next, const remove_items& asked);
result<answer> apply(lineage_edit& next, const forget& asked);
result<answer> apply(lineage_edit& next, const tidy& asked);

}  // namespace headway::rules
