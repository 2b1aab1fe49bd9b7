#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include <boost/asio/io_context.hpp>

#include "http/wire/address.hpp"
#include "http/wire/admission.hpp"
#include "http/wire/capacity.hpp"
#include "http/wire/handler.hpp"
#include "store/base/time.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

struct server_options {
  address listen;
  std::size_t max_body = std::size_t{32} << 20U;
  /// Give all servers the same one. Each handles at most half its connections' worth of requests at
  /// once, so that long polls on one port cannot shut the other.
  std::shared_ptr<capacity> room = std::make_shared<capacity>();
  duration idle_timeout = std::chrono::seconds{75};  ///< Between requests.
  /// For a request's head, and for each 16 KiB of a body in either direction.
  duration stall_timeout = std::chrono::seconds{10};

  /// Optional. Hears of every problem document that is sent, the handler's included, and of its request's
  /// method and path if those were read.
  std::function<void(const refusal&, std::string_view method, std::string_view path)> on_refusal;

  std::optional<int> inherited;  ///< A socket that listens already, to be used in place of `listen`.
  bool watch_peers = true;       ///< It costs each request a system call.
};

/// An HTTP/1.1 server. Any number of threads may run its context: each connection has a strand, on
/// which the admission, the handler and `on_refusal` are called.
///
/// A handler sees `HEAD` as `GET`. With `watch_peers`, its `request::abandoned` is stopped when the peer
/// leaves. If it throws, that is logged and answered with `unavailable`.
class server {
public:
  /// Listens and accepts at once. Throws `std::runtime_error`, with a message for the user, if it cannot.
  server(boost::asio::io_context& context, server_options options, admission admit);
  /// Drops every connection. The context must still exist.
  ~server();
  server(const server&) = delete;
  server& operator=(const server&) = delete;

  /// With the port that the system chose, if it was asked to.
  [[nodiscard]] const address& bound() const;

  void set_max_body(std::size_t bytes);

  // A stop has two steps, so that the port takes requests for as long as possible. Await them from any
  // executor.

  /// Waits, for at most `grace`, until the connections that are open now have ended: so end long polls first.
  /// It goes on accepting, but from now on each connection has one more request at most.
  /// Idle ones are left open for `notice` first: a proxy fails a POST that crosses the closing of its
  /// connection, and a busy proxy uses its idle ones up in that time.
  [[nodiscard]] task<> drain(duration grace, duration notice = {});
  /// Stops accepting. A request that has not arrived whole within a moment is dropped, and so is one that
  /// has not been answered after `grace`.
  [[nodiscard]] task<> close(duration grace);

private:
  class listener;
  std::shared_ptr<listener> listener_;
};

}  // namespace headway::http
