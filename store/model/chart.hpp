// What a lane has done lately, for the console's charts.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "store/base/time.hpp"
#include "store/model/ids.hpp"
#include "store/model/lane.hpp"

namespace headway {

struct activity_step {
  per<total, std::int64_t> totals;  ///< During the step.
  std::int64_t waiting = 0;         ///< In a chart, at its end. In a log, by how many that changed.
  std::int64_t peak = 0;            ///< The most that `waiting` was, or had risen by, during the step.

  void add(const activity_step& more, int times = 1) {
    for (const auto& [which, name] : enumerators<total>) totals[which] += times * more.totals[which];
    waiting += times * more.waiting;
  }

  /// Adds what happened next.
  void append(const activity_step& next) {
    peak = std::max(peak, waiting + std::max(next.peak, next.waiting));
    add(next);
  }

  friend bool operator==(const activity_step&, const activity_step&) = default;
};

/// One without steps is erased.
struct chart_hour {
  lane_name lane;
  time_point start;
  std::vector<std::pair<time_point, activity_step>> steps;
};

}  // namespace headway
