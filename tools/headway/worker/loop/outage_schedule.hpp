#pragma once

#include <algorithm>

#include "http/base/pause.hpp"

namespace headway::worker {

/// When to try again what does not work, such as a bot that cannot be reached: after a delay that doubles up
/// to a limit.
class outage_schedule {
public:
  /// However short a lane's `retry_delay` is, a bot that is down is not tried in a tight loop.
  static constexpr duration least_delay{50};

  outage_schedule(duration first_delay, duration longest_delay)
      : first_{std::max(first_delay, least_delay)}, longest_{std::max(longest_delay, first_)} {}

  bool ongoing() const { return delay_ > duration{}; }
  duration delay() const { return delay_; }
  instant next_try() const { return next_try_; }

  /// False if this is no news: requests that were sent together fail together, and count as one.
  bool note_failure(instant now) {
    if (now < next_try_) return false;
    delay_ = std::clamp(2 * delay_, first_, longest_);
    next_try_ = now + delay_;
    return true;
  }

  void hurry() { next_try_ = {}; }
  void end() { *this = {first_, longest_}; }

private:
  duration first_;
  duration longest_;
  duration delay_{};
  instant next_try_;
};

}  // namespace headway::worker
