#pragma once

#include <functional>
#include <stop_token>

#include <boost/asio/steady_timer.hpp>

#include "store/base/any_stop.hpp"
#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

/// Lets a request that is under way be answered, for a while after its work was cancelled or stopped.
class last_wait {
public:
  last_wait(const boost::asio::any_io_executor& executor, const assignment& work, duration grace)
      : timer_{executor},
        interrupted_{work.cancelled, work.stopping},
        on_interruption_{interrupted_.token(), [this, grace] { start(grace); }} {}

  /// Is stopped once the request must be given up.
  [[nodiscard]] std::stop_token over() const { return over_.get_token(); }

private:
  void start(duration grace) {
    timer_.expires_after(grace);
    timer_.async_wait([over = over_](boost::system::error_code) { over.request_stop(); });
  }

  std::stop_source over_;
  boost::asio::steady_timer timer_;
  any_stop interrupted_;
  std::stop_callback<std::function<void()>> on_interruption_;
};

}  // namespace headway::worker
