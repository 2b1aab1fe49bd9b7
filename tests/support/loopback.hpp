// For tests of HTTP itself, and for stand-ins: a context that runs, and a socket without manners.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_future.hpp>

#include "http/wire/handler.hpp"

namespace headway::test {

/// A context that two threads run until it is stopped or goes.
class running_context {
public:
  running_context();
  ~running_context();
  running_context(const running_context&) = delete;
  running_context& operator=(const running_context&) = delete;

  /// Call this before anything that its handlers use goes.
  void stop();

  template <class T>
  std::future<T> start(http::task<T> work) {
    return boost::asio::co_spawn(boost::asio::make_strand(context), std::move(work), boost::asio::use_future);
  }

  boost::asio::io_context context;

private:
  std::vector<std::jthread> threads_;
};

/// A blocking connection to a port on 127.0.0.1. Every wait throws after 30 seconds.
class raw_socket {
public:
  explicit raw_socket(std::uint16_t port);
  raw_socket(raw_socket&& other) noexcept;
  ~raw_socket();

  /// False if the peer has closed.
  bool send(std::string_view bytes) const;
  void stop_sending() const;
  /// All that has come up to the first `end`, which is included, or else up to the close.
  std::string read_through(std::string_view end);
  std::string read_to_close();
  /// One response with its body.
  std::string read_response();
  /// Whether the peer has closed, without waiting.
  bool closed() const;

private:
  bool read_more();
  std::string take(std::size_t count);

  int file_;
  std::string unread_;
};

}  // namespace headway::test
