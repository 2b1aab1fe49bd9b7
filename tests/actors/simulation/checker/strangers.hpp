// No run starts for a stranger. In the simulation that is the account `guest`.
#pragma once

#include "tests/actors/simulation/checker/findings.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim {

/// The source whose forge can be asked.
inline constexpr std::string_view verified_source = "verified";
/// The one whose claims skip strangers.
inline constexpr std::string_view careful_worker = "worker-0";

/// For any change of an item of a coalescing lane.
void check_strangers(findings& out, lineage_model& lineage, const item& before, const item& after);

}  // namespace headway::sim
