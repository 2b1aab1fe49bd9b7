// What a lane has done lately, for the console's charts. It is kept in memory only.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "store/model/change.hpp"

namespace headway::http {

struct activity_step {
  per<total, std::int64_t> totals;  ///< During the step.
  std::int64_t waiting = 0;         ///< At its end.
};

struct activity_chart {
  duration step{};
  time_point until;                                 ///< The end of the last step, which is under way.
  std::vector<std::optional<activity_step>> steps;  ///< Oldest first; nothing before the log began.
};

/// Any thread may call it.
class activity_log {
public:
  static constexpr std::int64_t chart_steps = 60;
  static constexpr duration resolution = std::chrono::seconds{5};
  static constexpr duration min_period = resolution * chart_steps;
  static constexpr duration max_period = std::chrono::hours{1};

  explicit activity_log(time_point began) : began_{began} {}

  void add(const store::lineage_change& change, time_point now);

  /// `period` is a multiple of `min_period`, up to `max_period`. Earlier depths are worked out from
  /// the number of items `waiting` now.
  [[nodiscard]] activity_chart chart(duration period, std::int64_t waiting, time_point now) const;

private:
  struct slot {
    std::int64_t tick = -1;  ///< Which stretch of `resolution` since 1970 it holds.
    per<total, std::int64_t> totals;
    std::int64_t waiting_change = 0;
  };

  time_point began_;
  mutable std::mutex mutex_;
  std::array<slot, max_period / resolution> ring_;
};

}  // namespace headway::http
