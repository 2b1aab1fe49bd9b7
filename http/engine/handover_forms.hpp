#pragma once

#include <memory>

#include "actors/engine.hpp"
#include "http/shaping/event_rule.hpp"

namespace headway::http {

/// A notice's payload is its item as the API shows it, and a group comes from the lane's template.
[[nodiscard]] handover_forms forms_for(std::shared_ptr<const shaping_book> shaping);

}  // namespace headway::http
