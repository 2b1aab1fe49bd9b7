// The courier takes what one lane owes another to the lineage that it is for. The store has it until
// then, so the courier need remember nothing through a crash.
#pragma once

#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/context.hpp"

namespace headway::actors {

/// Its first tick has it look for what an earlier run has left.
courier_actor::behavior_type courier_behavior(courier_actor::pointer self, context_ptr shared);

}  // namespace headway::actors
