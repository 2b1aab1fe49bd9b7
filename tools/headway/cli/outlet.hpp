#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>
#include <string>

#include "store/base/time.hpp"

namespace headway::cli {

/// Writes to a stream on a thread of its own, so that a slow reader holds up nobody. The stream is shared
/// with other programs, and so cannot be made non-blocking. Safe on any thread.
class outlet {
public:
  /// Beyond this backlog, a writer that can wait should.
  static constexpr std::size_t busy_size = std::size_t{4} << 20U;
  static constexpr std::size_t max_size = 4 * busy_size;
  /// A reader that has taken nothing for this long is not waited for.
  static constexpr duration stall = std::chrono::seconds{2};

  [[nodiscard]] static outlet& output();
  [[nodiscard]] static outlet& errors();

  /// False if there is no room, and the bytes are dropped.
  bool offer(std::string bytes);
  /// Whether the backlog is large, and the reader is working it off.
  [[nodiscard]] bool is_busy();
  /// Is stopped once there is no backlog.
  [[nodiscard]] std::stop_token emptied();
  /// Blocks until there is no backlog, for at most `limit`. True if the reader took something meanwhile, and
  /// there is more.
  bool flush(duration limit);

private:
  using clock = std::chrono::steady_clock;

  explicit outlet(int stream) : stream_{stream} { emptied_.request_stop(); }
  void write_all();

  int stream_;
  std::once_flag started_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> backlog_;  ///< The first is being written.
  std::size_t size_ = 0;
  clock::time_point moved_at_;
  std::stop_source emptied_;
};

}  // namespace headway::cli
