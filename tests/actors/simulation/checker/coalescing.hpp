// The promises of a coalescing lane.
#pragma once

#include "tests/actors/simulation/checker/findings.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim::coalescing {

[[nodiscard]] bool is_covered(const lineage_model& lineage, const item& x);

/// `lineage` is as the decision found it. An item's `number`, if it has one, is the true place of
/// its event at a forge that keeps within the limits of the guarantee.
void check_superseding(findings& out, const lineage_model& lineage, const item& before, const item& after);

/// `lineage` is as it was just before the item was handed out.
void check_hand_out(findings& out, const lineage_model& lineage, const item& leased, bool may_fail_open);

/// `lineage` is as the decision left it.
void check_close(findings& out, const lineage_model& lineage, const item& closed);

}  // namespace headway::sim::coalescing
