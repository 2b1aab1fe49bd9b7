// The janitor finds what is past its retention, and has the lineages remove it in bounded passes.
#pragma once

#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/context.hpp"

namespace headway::actors {

janitor_actor::behavior_type janitor_behavior(janitor_actor::pointer self, context_ptr shared);

}  // namespace headway::actors
