// What a bot's reply means for the item.
#pragma once

#include <optional>
#include <string_view>

#include "http/wire/client.hpp"
#include "tools/headway/worker/loop/runner.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

/// What a reply's body gives away about it.
enum class bot_remark {
  none,
  still_working,   ///< Probot's 202, once a handler has taken 9 s.
  bad_signature,   ///< Atlantis and Octokit say so with a 400.
  handler_failed,  ///< Octokit answers with the status of a handler's own error, such as a 404 of GitHub's.
  not_allowed,     ///< Atlantis's 403 for a repository that is not on its list.
};

[[nodiscard]] bot_remark remark_in(const http::response& reply);

/// Whether this is what a proxy makes of a bot that is down: 502, 503, or a connection that ends unanswered.
[[nodiscard]] bool looks_down(const http::call_result& reply);

/// A 2xx is `completed`. 403, 408, 429, 5xx and a handler's own error are `retry`, after any `Retry-After`;
/// the rest `failed`, unless the settings say otherwise. A 429 also holds the item's group. With `quote`, it
/// quotes the start of the reply's body.
[[nodiscard]] report report_for(const http::response& reply, bool quote, time_point now,
                                const forward_settings& settings = {});

/// Seconds or an HTTP date, as a delay of at most `max_retry_in`.
[[nodiscard]] std::optional<duration> parse_retry_after(std::string_view text, time_point now);

}  // namespace headway::worker
