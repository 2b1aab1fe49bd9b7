#pragma once

#include <atomic>
#include <stdexcept>
#include <thread>
#include <utility>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "http/wire/server.hpp"
#include "tests/support/loopback.hpp"

namespace headway::test {

/// A server that echoes `METHOD TARGET BODY`. `/hold` first waits until it is released or abandoned,
/// `/throw` throws, and `/headers` answers with the request's headers.
class echo_site {
public:
  /// With `key`, it admits only the requests that have that header.
  explicit echo_site(http::server_options options = {}, std::string key = {})
      : server{threads.context, std::move(options),
               [this, key = std::move(key)](const http::request& head) -> result<http::handler> {
                 if (!key.empty() && !http::find_header(head.headers, key))
                   return refuse(refusal_code::forbidden, "no key");
                 return [this](http::request asked) { return answer(std::move(asked)); };
               }} {}
  ~echo_site() { threads.stop(); }
  echo_site(const echo_site&) = delete;
  echo_site& operator=(const echo_site&) = delete;

  raw_socket connect() const { return raw_socket{server.bound().port}; }
  std::string url() const { return "http://" + to_string(server.bound()); }

  static bool reaches(const std::atomic<int>& count, int wanted) {
    for (int tries = 0; count < wanted && tries < 30'000; ++tries) std::this_thread::sleep_for(duration{1});
    return count == wanted;
  }

  std::atomic<int> held = 0;
  std::atomic<int> abandoned = 0;
  std::atomic<bool> released = false;
  running_context threads;
  http::server server;

private:
  http::task<http::response> answer(http::request asked) {
    if (asked.target == "/throw") throw std::runtime_error{"on purpose"};
    if (asked.target == "/hold") {
      ++held;
      boost::asio::steady_timer timer{co_await boost::asio::this_coro::executor};
      while (!released && !asked.abandoned.stop_requested()) {
        timer.expires_after(duration{2});
        co_await timer.async_wait(boost::asio::use_awaitable);
      }
      if (!released) ++abandoned;
    }
    http::response reply{.body = asked.method + ' ' + asked.target + ' ' + asked.body};
    if (asked.target == "/headers") reply.headers = asked.headers;
    co_return reply;
  }
};

}  // namespace headway::test
