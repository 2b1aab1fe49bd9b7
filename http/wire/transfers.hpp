// Runs libcurl's transfers on Asio. Nothing outside this folder includes it.
#pragma once

#include <memory>
#include <stop_token>
#include <unordered_map>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <curl/curl.h>

#include "http/base/task.hpp"

namespace headway::http {

/// A pool of connections, and the transfers that use it. libcurl says which sockets and times it is
/// waiting for, and is called back on one strand when they come.
class transfers : public std::enable_shared_from_this<transfers> {
public:
  explicit transfers(const boost::asio::any_io_executor& executor);

  [[nodiscard]] const boost::asio::any_io_executor& strand() const { return strand_; }

  /// Carries out a transfer that has been set up. Await it on the strand.
  [[nodiscard]] task<CURLcode> perform(CURL* transfer, std::stop_token abandoned);

private:
  struct watched_socket;

  static int on_socket(CURL*, curl_socket_t socket, int wanted, void* self, void*) noexcept;
  static int on_timer(CURLM*, long in_ms, void* self) noexcept;
  void await_socket(const std::shared_ptr<watched_socket>& socket, int direction);
  void advance(curl_socket_t socket, int ready);

  boost::asio::any_io_executor strand_;
  boost::asio::steady_timer timer_;
  std::unordered_map<curl_socket_t, std::shared_ptr<watched_socket>> sockets_;
  /// Last, since it calls back while it closes.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
};

}  // namespace headway::http
