// Calls the API through an `http::handler`, which may be a server elsewhere or the routes themselves.
#pragma once

#include <chrono>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <boost/asio/any_io_executor.hpp>

#include "http/json/view.hpp"
#include "http/wire/handler.hpp"
#include "store/model/refusal.hpp"
#include "tools/headway/client/endpoint.hpp"

namespace headway::client {

inline constexpr duration default_timeout = std::chrono::seconds{30};

/// A call that did not succeed. Left uncaught, it ends the command with its message.
struct error : cli::failure {
  explicit error(const std::string& message, int status = 0, std::optional<refusal_code> code = {})
      : failure{message}, status{status}, code{code} {}

  /// Whether the same call may well succeed later, as after a restart of the server.
  bool transient() const { return status == 0 || status == 408 || status == 429 || status >= 500; }

  int status;  ///< Zero if there was no reply.
  std::optional<refusal_code> code;
};

/// A JSON reply that owns its text. Copies share it, and views of it last as long as one does.
class document {
public:
  /// Throws `error` unless the reply is a 2xx with JSON in it.
  explicit document(http::response reply);

  const http::json_view& operator*() const { return root_; }
  const http::json_view* operator->() const { return &root_; }

private:
  std::shared_ptr<const std::string> text_;
  http::json_view root_;
};

/// The body of a 2xx. Throws `error` for any other reply.
std::string accepted(http::response reply);

/// A handler that sends requests to the endpoint with its token. It throws `error` when no reply comes
/// and when the token is refused, and returns every other reply.
[[nodiscard]] http::handler connect(boost::asio::any_io_executor executor, const endpoint& to,
                                    duration timeout = default_timeout);

/// One call that must answer 2xx with JSON. Throws `error`.
[[nodiscard]] http::task<document> call(http::handler api, http::request message);

/// Percent-encodes one segment of a path.
[[nodiscard]] std::string escape(std::string_view text);

/// `/v1/lanes/NAME`, followed by `rest`.
[[nodiscard]] std::string lane_path(std::string_view lane, std::string_view rest = {});

/// `?name=value&...`, encoded, without the fields whose value is empty.
[[nodiscard]] std::string query(std::initializer_list<std::pair<std::string_view, std::string_view>> fields);

}  // namespace headway::client
