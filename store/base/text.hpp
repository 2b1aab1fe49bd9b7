#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace headway {

/// ASCII letters in lower case; other bytes stay.
[[nodiscard]] std::string lower_case(std::string_view text);

[[nodiscard]] std::string to_hex(std::string_view bytes);

/// Hex of `count` bytes from the system's random source, fit for a secret.
[[nodiscard]] std::string random_hex(std::size_t count);

/// The text with each byte that is not UTF-8 replaced by U+FFFD, so that JSON can carry it.
[[nodiscard]] std::string valid_utf8(std::string_view text);

/// The text with its control characters spelled out, as `\u001b`, so that a terminal or a log
/// shows it and does not obey it.
[[nodiscard]] std::string printable(std::string_view text);

/// For people: `512 B`, `1.5 KiB`, `32 MiB`.
[[nodiscard]] std::string format_size(std::size_t bytes);

}  // namespace headway
