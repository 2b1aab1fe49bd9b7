// GitHub's payloads, whose shape Gitea shares.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "http/forges/payload_facts.hpp"

namespace headway::http {

/// `push_action` is the forge's word for a push to a pull request.
[[nodiscard]] parsed_webhook read_github_shape(std::string event, const json_view& payload,
                                               std::string_view push_action);

[[nodiscard]] event_details read_github_details(const item_facts& facts, const json_view& payload);

[[nodiscard]] std::optional<std::string> guess_github_event(const json_view& payload);

/// For `provider::coalescing_events`.
[[nodiscard]] std::vector<std::string_view> github_coalescing_events();

}  // namespace headway::http
