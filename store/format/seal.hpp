// Every stored value ends in a checksum of itself and its key, so that a flipped bit in either shows.
#pragma once

#include <string>
#include <string_view>

namespace headway::store {

[[nodiscard]] std::string seal(std::string_view key, std::string content);

/// The content, as a part of `value`. Throws `damaged`.
[[nodiscard]] std::string_view unseal(std::string_view key, std::string_view value);

[[nodiscard]] bool is_sealed(std::string_view key, std::string_view value);

/// What was sealed with an empty key, as if it had been sealed with this one. It reads no content.
[[nodiscard]] std::string with_key(std::string_view key, std::string value);

}  // namespace headway::store
