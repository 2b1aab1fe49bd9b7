#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "http/wire/message.hpp"

namespace headway::test {

/// An HTTP server on loopback that keeps the POSTs that it gets, and answers as a test says.
class fake_bot {
public:
  using behaviour = std::function<http::response(const http::request&)>;

  /// `answer` is called on the bot's own thread. A status of 0 is never to answer.
  explicit fake_bot(behaviour answer = [](const http::request&) { return http::response{}; });
  ~fake_bot();

  std::string url() const;
  std::vector<http::request> posts() const;

  void go_down();
  /// On the same port.
  void come_up();

private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace headway::test
