#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace headway::http {

/// Takes a time that depends only on the length of what was given.
[[nodiscard]] bool same_secret(std::string_view given, std::string_view secret);

/// Digests are raw bytes. An HMAC is over all the parts in a row.
[[nodiscard]] std::string sha256(std::string_view bytes);
[[nodiscard]] std::string hmac_sha256(std::string_view key, std::initializer_list<std::string_view> parts);
[[nodiscard]] std::string hmac_sha1(std::string_view key, std::initializer_list<std::string_view> parts);

inline constexpr std::size_t ed25519_key_size = 32;
[[nodiscard]] bool is_ed25519_signature(std::string_view signature, std::string_view public_key,
                                        std::string_view message);

[[nodiscard]] std::string to_base64(std::string_view bytes);
/// The padding may be left out.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

/// A UUID (version 8) that is the same for the same text, and for no other.
[[nodiscard]] std::string uuid_of(std::string_view text);

}  // namespace headway::http
