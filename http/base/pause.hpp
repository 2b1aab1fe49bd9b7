// Waiting that can be cut short. A `std::stop_source` is the event that any thread can set off.
#pragma once

#include <chrono>
#include <stop_token>

#include "http/base/task.hpp"
#include "store/base/time.hpp"

namespace headway {

using instant = std::chrono::steady_clock::time_point;
inline constexpr instant never = instant::max();

[[nodiscard]] inline instant from_now(duration span = {}) {
  return std::chrono::steady_clock::now() + span;
}

/// Ends at that time, or as soon as either token is stopped.
[[nodiscard]] http::task<> pause_until(instant time, std::stop_token first, std::stop_token second = {});

}  // namespace headway
