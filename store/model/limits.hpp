// What limits a lane, or a group of its lineages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/base/enums.hpp"
#include "store/base/time.hpp"

namespace headway {

inline constexpr int max_weight = 1000;
inline constexpr int max_limit = 1'000'000;  ///< Of `max_running`, a rate's count and `burst`.
inline constexpr duration max_hold = std::chrono::hours{24};
inline constexpr duration max_priority = std::chrono::hours{24};

BOOST_DEFINE_ENUM_CLASS(limit_kind, paused, held, max_running, rate)
BOOST_DEFINE_ENUM_CLASS(hold_scope, group, lane)

/// So many items in so long.
struct item_rate {
  int count = 1;
  duration per{};

  friend bool operator==(const item_rate&, const item_rate&) = default;
};

inline constexpr std::string_view rate_form =
    R"(a count from 1 to 1000000, a slash and a duration of up to a year, as in "100/1m")";

/// Reads `100/1m`, and `100/m`.
[[nodiscard]] std::optional<item_rate> parse_rate(std::string_view text);
[[nodiscard]] std::string format_rate(item_rate rate);

/// What is not set limits nothing.
struct limits {
  std::optional<int> weight;
  std::optional<int> max_running;
  std::optional<item_rate> rate;
  std::optional<int> burst;
  std::optional<bool> paused;

  /// These, with the others in place of what is not set.
  [[nodiscard]] limits over(const limits& others) const;

  friend bool operator==(const limits&, const limits&) = default;
};

/// What the store keeps about the limits of a group or a lane.
struct limit_record {
  limits overrides;
  time_point rate_used_until;  ///< When all that its rate has let through will have been paid for.
  time_point held_until;

  friend bool operator==(const limit_record&, const limit_record&) = default;
};

/// A group's record, or without a name the lane's own.
struct named_limit_record {
  std::optional<std::string> group;
  limit_record record;
};

}  // namespace headway
