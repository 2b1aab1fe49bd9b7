#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/model/body.hpp"

namespace headway::http {

/// The JSON in a stored body, untouched, but out of its form and without a byte order mark.
[[nodiscard]] std::string payload_of(body stored);

/// The decoded `payload` field of an `application/x-www-form-urlencoded` body.
[[nodiscard]] std::optional<std::string> form_payload(std::string_view form);

/// A form with that one field.
[[nodiscard]] std::string as_form(std::string_view payload);

}  // namespace headway::http
