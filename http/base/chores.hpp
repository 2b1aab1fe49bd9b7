#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include "http/base/task.hpp"

namespace headway::http {

/// Coroutines that run in the background, each on a strand, until they are told to stop. Safe on any thread.
class chores {
public:
  using chore = std::function<task<>(std::stop_token)>;

  explicit chores(boost::asio::any_io_executor executor) : executor_{std::move(executor)} {}

  void start(chore work);
  /// Tells those that have been started so far.
  void request_stop();
  /// Tells them, and returns once all have ended.
  [[nodiscard]] task<> stop();

private:
  struct running {
    std::stop_source stop;
    std::stop_source ended;
  };

  boost::asio::any_io_executor executor_;
  std::mutex mutex_;
  std::vector<running> running_;
};

}  // namespace headway::http
