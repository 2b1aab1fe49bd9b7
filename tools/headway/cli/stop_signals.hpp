#pragma once

#include <csignal>
#include <functional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

namespace headway::cli {

/// Calls back, once, on SIGINT, SIGTERM or SIGHUP. While it exists, none of them ends the program.
class stop_signals {
public:
  stop_signals(boost::asio::io_context& context, std::function<void()> on_stop)
      : signals_{context, SIGINT, SIGTERM} {
    // Under `nohup` a hang-up is to be ignored.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) signals_.add(SIGHUP);
    signals_.async_wait([on_stop = std::move(on_stop)](boost::system::error_code cancelled, int) {
      if (!cancelled) on_stop();
    });
  }

private:
  boost::asio::signal_set signals_;
};

}  // namespace headway::cli
