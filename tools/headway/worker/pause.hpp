// Waiting that can be cut short. A worker lives on one strand, where every stop is requested too.
#pragma once

#include <chrono>
#include <stop_token>

#include "http/wire/task.hpp"
#include "store/base/time.hpp"

namespace headway::worker {

using http::task;
using instant = std::chrono::steady_clock::time_point;

inline constexpr instant never = instant::max();

[[nodiscard]] inline instant from_now(duration span = {}) {
  return std::chrono::steady_clock::now() + span;
}

/// Ends at that time, or as soon as either token is stopped.
[[nodiscard]] task<> pause_until(instant time, std::stop_token first, std::stop_token second = {});

}  // namespace headway::worker
