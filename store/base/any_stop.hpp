#pragma once

#include <condition_variable>
#include <initializer_list>
#include <list>
#include <mutex>
#include <stop_token>

namespace headway {

/// A stop source that any of several tokens stops, for as long as this lives.
class any_stop {
public:
  any_stop(std::initializer_list<std::stop_token> tokens) {
    for (const std::stop_token& each : tokens) callbacks_.emplace_back(each, stopper{source_});
  }

  [[nodiscard]] const std::stop_source& source() const { return source_; }
  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  [[nodiscard]] bool stopped() const { return source_.stop_requested(); }

  /// Blocks the thread until it is stopped.
  void wait() const {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait(lock, token(), [] { return false; });
  }

private:
  struct stopper {
    std::stop_source source;
    void operator()() const { source.request_stop(); }
  };

  std::stop_source source_;
  std::list<std::stop_callback<stopper>> callbacks_;
};

}  // namespace headway
