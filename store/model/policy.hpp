#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "store/base/time.hpp"
#include "store/model/ids.hpp"
#include "store/model/lane.hpp"
#include "store/model/limits.hpp"

namespace headway {

BOOST_DEFINE_ENUM_CLASS(lane_order, source, arrival)

BOOST_DEFINE_ENUM_CLASS(repeat_handling, skip, run)

inline constexpr duration min_lease{100};
inline constexpr duration max_grace = std::chrono::days{365};
inline constexpr duration max_lease = std::chrono::hours{24};

/// Where the writes of all commit statuses wait. No file can give a lane this name.
[[nodiscard]] inline lane_name status_lane() {
  return {"_statuses"};
}

/// A lane's settings, with their defaults.
struct lane_policy {
  lane_name name;
  lane_kind kind = lane_kind::coalescing;
  bool configured = true;  ///< Otherwise the store has work for it, which is neither handed out nor removed.
  lane_order order = lane_order::source;
  repeat_handling repeats = repeat_handling::skip;
  int max_attempts = 5;
  duration lease = std::chrono::seconds{60};
  duration max_runtime = std::chrono::hours{12};
  duration retry_delay = std::chrono::seconds{10};
  duration retry_delay_max = std::chrono::minutes{5};
  duration debounce{0};
  duration debounce_max = std::chrono::minutes{2};
  duration retention = std::chrono::days{7};
  duration remember = std::chrono::days{90};
  std::size_t keep_output = std::size_t{64} << 10U;
  std::optional<time_point> legacy_keys_until;
  std::string subject;                  ///< What its results get, unless others have that key.
  std::optional<lane_name> notices_to;  ///< The lane that is told what becomes of its items: `outcomes`.
  limits own_limits;                    ///< Over all its groups.
  std::map<std::string, limits> group_limits;  ///< By the group's name, and under `*` for each group.
  bool status = false;                         ///< Its commits get statuses, by way of `status_lane()`.
  /// Its writers allow a fork's head with `/ok`, and what tells them so is published there.
  std::optional<lane_name> replies_to;
  bool writes_to_forge = false;  ///< It is the lane of statuses, or has `post_to`.

  friend bool operator==(const lane_policy&, const lane_policy&) = default;
};

}  // namespace headway
