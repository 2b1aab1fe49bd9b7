#pragma once

#include <functional>

#include <boost/json.hpp>

#include "http/wire/problem.hpp"
#include "http/wire/server.hpp"
#include "tests/support/loopback.hpp"

namespace headway::test {

/// A server on loopback that answers as a test says, by the request's target.
class scripted_forge {
public:
  explicit scripted_forge(std::function<http::response(const std::string& target)> answer)
      : server_{threads.context, {}, [this, answer = std::move(answer)](const http::request& head) {
                  const std::string_view proof = http::find_header(head.headers, "Authorization").value();
                  const bool seen = !admits || admits(head.target, proof.substr(proof.find(' ') + 1));
                  return http::answer_with(seen ? answer(head.target) : http::response{404});
                }} {}
  ~scripted_forge() { threads.stop(); }
  scripted_forge(const scripted_forge&) = delete;
  scripted_forge& operator=(const scripted_forge&) = delete;

  std::string url() const { return "http://" + to_string(server_.bound()); }

  running_context threads;
  /// If it is set, a token that it refuses gets a 404.
  std::function<bool(const std::string& target, std::string_view token)> admits;

private:
  http::server server_;
};

}  // namespace headway::test
