#pragma once

#include <atomic>
#include <chrono>

#include "store/base/time.hpp"

namespace headway {

/// Keeps what may happen all the time from flooding the log. Safe on any thread.
class throttle {
public:
  throttle() = default;
  explicit throttle(duration interval) : interval_{interval} {}

  /// True at most once in each interval.
  [[nodiscard]] bool allows() {
    const clock::time_point now = clock::now();
    clock::time_point until = quiet_until_.load();
    return now >= until && quiet_until_.compare_exchange_strong(until, now + interval_);
  }

private:
  using clock = std::chrono::steady_clock;

  duration interval_ = std::chrono::minutes{1};
  std::atomic<clock::time_point> quiet_until_{clock::time_point::min()};
};

}  // namespace headway
