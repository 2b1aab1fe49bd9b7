#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

namespace headway::cli {

/// Calls `on_stop` at the first SIGINT, SIGTERM or SIGHUP, and `on_insistence` at the second. While it
/// exists, none of them ends the program.
class stop_signals {
public:
  stop_signals(
      boost::asio::io_context& context, std::function<void()> on_stop,
      std::function<void()> on_insistence = [] {})
      : signals_{context, SIGINT, SIGTERM},
        on_stop_{std::move(on_stop)},
        on_insistence_{std::move(on_insistence)} {
    // Under `nohup` a hang-up is to be ignored.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) signals_.add(SIGHUP);
    listen();
  }

private:
  /// A wrapper such as `timeout` passes on a signal that it has also sent to the whole group.
  static constexpr std::chrono::milliseconds echo{50};

  void listen() {
    signals_.async_wait([this](boost::system::error_code cancelled, int) {
      if (cancelled) return;
      const auto now = std::chrono::steady_clock::now();
      if (first_ && now >= *first_ + echo) {
        on_insistence_();
        return;
      }
      if (!first_) {
        first_ = now;
        on_stop_();
      }
      listen();
    });
  }

  boost::asio::signal_set signals_;
  std::function<void()> on_stop_;
  std::function<void()> on_insistence_;
  std::optional<std::chrono::steady_clock::time_point> first_;
};

}  // namespace headway::cli
