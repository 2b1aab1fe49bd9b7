#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace headway {

using duration = std::chrono::milliseconds;
using time_point = std::chrono::sys_time<std::chrono::microseconds>;

/// A sender's time, with all the precision and range that it was written with.
struct timestamp {
  std::int64_t seconds = 0;  ///< Since 1970.
  std::int32_t nanos = 0;

  friend auto operator<=>(const timestamp&, const timestamp&) = default;
};

[[nodiscard]] time_point wall_time();
[[nodiscard]] time_point to_time_point(timestamp time);

/// Reads RFC 3339 and the forges' own spellings: a space for the `T`, ` UTC`, ` +0200`.
/// A time without a zone is ambiguous, and is refused.
[[nodiscard]] std::optional<timestamp> parse_time(std::string_view text);

/// RFC 3339 in UTC. A timestamp keeps the digits that it needs; a time point has milliseconds.
[[nodiscard]] std::string format_time(timestamp time);
[[nodiscard]] std::string format_time(time_point time);

/// Reads `90s`, `1.5s`, `1h30m` or `7d`: whole milliseconds, up to a hundred years.
[[nodiscard]] std::optional<duration> parse_duration(std::string_view text);

/// For people, with the two largest units: `250ms`, `42s`, `3m 5s`, `2d 4h`.
[[nodiscard]] std::string format_duration(duration span);

}  // namespace headway
