// What the forges' payloads have in common.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "http/forges/provider.hpp"

namespace headway::http {

/// The header's value, as UTF-8, or the refusal for its being missing or empty.
[[nodiscard]] result<std::string> required_header(const header_list& headers, std::string_view name);
/// Empty if it is missing.
[[nodiscard]] std::string optional_header(const header_list& headers, std::string_view name);

[[nodiscard]] std::string string_or_empty(const json_view& value, std::string_view pointer);
[[nodiscard]] std::optional<item_version> time_at(const json_view& value, std::string_view pointer);

/// Says what a webhook is about, in the repository that its facts name: a pull request or an issue,
void about_number(parsed_webhook& read, std::optional<std::int64_t> number);
/// or a push. Only one that leaves a branch with a head may cover another.
void about_ref(parsed_webhook& read, std::string_view ref, std::string before, std::string after);

/// Reads a payload in GitHub's shape, which Gitea shares. They spell a pull request's push differently.
[[nodiscard]] parsed_webhook read_github_shape(std::string event, const json_view& payload,
                                               std::string_view push_action);
[[nodiscard]] std::optional<std::string> guess_github_event(const json_view& payload);

}  // namespace headway::http
