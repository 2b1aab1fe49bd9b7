// The promises of a coalescing lane.
#pragma once

#include "tests/actors/simulation/checker/findings.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim::coalescing {

[[nodiscard]] bool is_covered(const lineage_model& lineage, const item& x);

/// `found` is the lineage as the decision found it, and `lineage` as it is just before this change.
void check_superseding(findings& out, const lineage_model& found, const lineage_model& lineage,
                       const item& before, const item& after);

/// `lineage` is as it was just before the item was handed out, or reopened by the rules.
void check_hand_out(findings& out, const lineage_model& lineage, const item& leased, bool may_fail_open);
void check_reopening(findings& out, const lineage_model& lineage, const item& reopened);

/// Keeps the model's own account of the last run.
void follow_runs(lineage_model& lineage, const item& before, const item& after);

/// `lineage` is as a decision that ended a lease left it.
void check_at_rest(findings& out, const lineage_model& lineage);

}  // namespace headway::sim::coalescing
