#include "http/base/pause.hpp"

#include <mutex>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace headway {

http::task<> pause_until(instant time, std::stop_token first, std::stop_token second) {
  namespace asio = boost::asio;
  if (first.stop_requested() || second.stop_requested()) co_return;
  asio::steady_timer timer{co_await asio::this_coro::executor, time};
  std::mutex timer_in_use;
  // Moving the time, unlike cancelling, also ends a wait that has yet to begin.
  const auto wake = [&] {
    const std::scoped_lock lock{timer_in_use};
    timer.expires_at(instant{});
  };
  const std::stop_callback on_first{first, wake};
  const std::stop_callback on_second{second, wake};
  const auto wait = [&](auto resume) {
    const std::scoped_lock lock{timer_in_use};
    timer.async_wait(std::move(resume));
  };
  auto token = asio::as_tuple(asio::use_awaitable);
  co_await asio::async_initiate<decltype(token), void(boost::system::error_code)>(wait, token);
  // Another thread may resume this before `wait` has let go.
  const std::scoped_lock lock{timer_in_use};
}

}  // namespace headway
