#pragma once

#include <string>

#include <boost/asio/io_context.hpp>

#include "tools/headway/client/api.hpp"

namespace headway::client {

/// The API for commands that make one call after another, on one thread. Every call throws `error`.
class blocking {
public:
  explicit blocking(const endpoint& to, duration timeout = default_timeout);

  document get(std::string target);
  document post(std::string target, std::string json = {});

  /// Like `post`, for a request that is safe to repeat: it is sent again while the server is away or
  /// busy, for up to `patience`.
  document post_patiently(const std::string& target, const std::string& json,
                          duration patience = std::chrono::seconds{10});

  /// Returns any reply but a 401, JSON or not.
  http::response send(http::request message);

private:
  boost::asio::io_context context_{1};
  http::handler api_;
};

}  // namespace headway::client
