// The API's fields, for people. A field that is missing or null is empty text.
#pragma once

#include <string>
#include <string_view>

#include "http/json/view.hpp"
#include "tools/headway/terminal/page.hpp"

namespace headway::terminal {

using http::json_view;

/// Milliseconds as `3m 5s`.
[[nodiscard]] std::string span_at(const json_view& from, std::string_view pointer);
/// A time as `3m 5s ago`.
[[nodiscard]] std::string age_at(const json_view& from, std::string_view pointer);
/// The time until then, as `3m 5s`.
[[nodiscard]] std::string time_left_at(const json_view& from, std::string_view pointer);

/// The member `state`, in its colour.
[[nodiscard]] cell state_of(const json_view& item);
/// The member `head`; a commit hash as git abbreviates it.
[[nodiscard]] std::string head_of(const json_view& item);
/// What an item is, in a word or two.
[[nodiscard]] std::string subject_of(const json_view& item);

}  // namespace headway::terminal
