#pragma once

#include <span>

#include "http/cluster/port.hpp"
#include "http/forges/source.hpp"
#include "http/wire/message.hpp"

namespace headway::http {

/// Whether sending it again does no harm if it has already been acted on.
[[nodiscard]] bool is_repeatable(port entry, const request& message, std::span<const source> sources);

/// Whether it is of a kind that may wait for something to happen.
[[nodiscard]] bool is_long_poll(port entry, const request& message);

}  // namespace headway::http
