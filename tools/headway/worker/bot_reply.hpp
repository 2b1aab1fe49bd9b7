// What a bot's reply means for the item.
#pragma once

#include <optional>
#include <string_view>

#include "tools/headway/worker/runner.hpp"

namespace headway::worker {

/// A 2xx is `completed`. 403, 408, 429 and 5xx are `retry`, after any `Retry-After`; the rest `failed`.
/// A 429 also holds the item's group.
/// With `quote`, the error ends with the start of the reply's body.
[[nodiscard]] report report_for(const http::response& reply, bool quote, time_point now);

/// Seconds or an HTTP date, as a delay of at most `max_retry_in`.
[[nodiscard]] std::optional<duration> parse_retry_after(std::string_view text, time_point now);

}  // namespace headway::worker
