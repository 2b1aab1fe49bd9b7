#include "tools/headway/worker/pause.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace headway::worker {

task<> pause_until(instant time, std::stop_token first, std::stop_token second) {
  if (first.stop_requested() || second.stop_requested()) co_return;
  const auto executor = co_await boost::asio::this_coro::executor;
  boost::asio::steady_timer timer{executor, time};
  const auto wake = [&timer] { timer.cancel(); };
  const std::stop_callback on_first{first, wake};
  const std::stop_callback on_second{second, wake};
  boost::system::error_code woken;
  auto token = boost::asio::redirect_error(boost::asio::use_awaitable, woken);
  co_await timer.async_wait(token);
}

}  // namespace headway::worker
