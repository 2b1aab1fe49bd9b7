#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace headway {

/// ASCII letters in lower case; other bytes stay.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Nothing unless all of the text is a number that fits.
template <std::integral T = std::int64_t>
[[nodiscard]] std::optional<T> whole_number(std::string_view text, int base = 10) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc{} && end == text.end() ? std::optional{value} : std::nullopt;
}

/// Without the byte order mark that some editors put first.
[[nodiscard]] std::string_view without_bom(std::string_view text);

/// Whether it is empty, or only spaces, tabs and line ends.
[[nodiscard]] bool is_blank(std::string_view text);

[[nodiscard]] bool has_control_character(std::string_view text);

[[nodiscard]] std::string to_hex(std::string_view bytes);

/// Hex of `count` bytes from the system's random source, fit for a secret.
[[nodiscard]] std::string random_hex(std::size_t count);

/// The text with whatever is not UTF-8 replaced by U+FFFD, so that JSON can carry it.
[[nodiscard]] std::string valid_utf8(std::string_view text);

/// As much as fits, in whole characters of valid UTF-8.
[[nodiscard]] std::string start_of(std::string_view text, std::size_t max_size);
/// Likewise from the end, after a `…` if something was left out.
[[nodiscard]] std::string end_of(std::string_view text, std::size_t max_size);

[[nodiscard]] std::size_t characters_in(std::string_view valid);

/// The text with its control characters spelled out, as `\u001b`, so that a terminal or a log
/// shows it and does not obey it.
[[nodiscard]] std::string printable(std::string_view text);

/// `1 item`, `2 items`. Without a plural, that is the noun and an `s`.
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});

/// For people: `512 B`, `1.5 KiB`, `32 MiB`.
[[nodiscard]] std::string format_size(std::size_t bytes);

}  // namespace headway
