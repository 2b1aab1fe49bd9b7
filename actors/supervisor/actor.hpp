// The supervisor owns time and the locks: lease deadlines, heartbeats, the retry budget and who has each
// lock. Every request of a worker passes through it. It writes nothing, so a restart grants each lease a full
// period.
#pragma once

#include <vector>

#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/context.hpp"

namespace headway::actors {

/// `resumed` are the leased items that the store had.
supervisor_actor::behavior_type supervisor_behavior(supervisor_actor::pointer self, context_ptr shared,
                                                    std::vector<msg::leased_item> resumed);

}  // namespace headway::actors
