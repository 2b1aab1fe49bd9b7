// The promises of a publication lane.
#pragma once

#include "store/model/lineage.hpp"
#include "tests/actors/simulation/checker/findings.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim::publishing {

[[nodiscard]] bool is_below_fence(const lineage_model& lineage, const item& x);

/// Follows the fence to where a decision has put it.
void move_fence(findings& out, lineage_model& lineage, const std::optional<lineage_record>& stored);

/// `lineage` has the fence that the decision leaves, and the items as they were just before this
/// change. `before` is null for a new item.
void check_change(findings& out, const lineage_model& lineage, const item* before, const item& after);

/// For a lineage that has drained.
void check_outcome(findings& out, const lineage_model& lineage, const lineage_key& key);

}  // namespace headway::sim::publishing
