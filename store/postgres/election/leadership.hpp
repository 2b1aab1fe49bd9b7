#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>

namespace headway::store::postgres {

/// Time since boot. Unlike the steady clock, it runs on while the machine is suspended.
[[nodiscard]] std::chrono::nanoseconds uptime();

/// The `application_name` of an epoch's sessions is this and its number, so that a takeover can end them.
inline constexpr const char* epoch_session_prefix = "headway epoch ";

/// One node's hold on the leader lock, for one epoch. Safe on any thread.
class leadership {
public:
  leadership(std::int64_t epoch, std::string holder) : epoch_{epoch}, holder_{std::move(holder)} {}

  [[nodiscard]] std::int64_t epoch() const { return epoch_; }
  [[nodiscard]] const std::string& holder() const { return holder_; }

  /// No other node can have taken over yet, so what this one has in memory is the truth. It may become
  /// true again, until the leadership has ended.
  [[nodiscard]] bool certain() const { return !end_.stop_requested() && uptime() < certain_until_.load(); }
  void extend(std::chrono::nanoseconds until) { certain_until_ = until; }

  /// For good. It cuts the store's connections, and lets the leader lock be released.
  void end() { end_.request_stop(); }
  [[nodiscard]] std::stop_token ended() const { return end_.get_token(); }

private:
  std::int64_t epoch_;
  std::string holder_;
  std::atomic<std::chrono::nanoseconds> certain_until_{std::chrono::nanoseconds::zero()};
  std::stop_source end_;
};

}  // namespace headway::store::postgres
