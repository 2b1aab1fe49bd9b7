#pragma once

#include <chrono>
#include <cstddef>
#include <expected>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <boost/asio/any_io_executor.hpp>

#include "http/wire/handler.hpp"
#include "http/wire/url.hpp"
#include "store/base/time.hpp"

namespace headway::http {

enum class call_fault {
  unreachable,  ///< No connection, or no trusted one, could be made, in time or at all.
  timed_out,    ///< The request may have been acted on.
  broken,       ///< Likewise: the connection ended, or the reply was no HTTP or too large.
  abandoned,    ///< The caller stopped `request::abandoned`.
};

struct call_error {
  call_fault fault;
  std::string detail;  ///< Names the host and the cause, and never the path, which may hold a secret.
};

using call_result = std::expected<response, call_error>;

struct client_options {
  duration timeout = std::chrono::seconds{30};  ///< For a whole call, connecting included.
  std::size_t max_reply = std::size_t{64} << 20U;
  bool truncate_reply = false;    ///< A longer reply is cut to `max_reply` instead of being `broken`.
  std::filesystem::path ca_file;  ///< Trusted instead of the system's authorities, if given.
  /// A server may close an idle connection at any moment, so a request whose reused connection ends before
  /// any reply is sent once more on a new one. Turn that off for requests that must not be repeated.
  bool resend = true;
  bool follow_redirects = false;  ///< A few, and `Authorization` stays with the first host.
};

/// Why a client cannot use this file, if it cannot, in words that follow a setting's name.
[[nodiscard]] std::optional<std::string> ca_file_fault(const std::filesystem::path& file);

/// Calls one HTTP or HTTPS server. It verifies certificates and host names, reuses connections and
/// by default follows no redirects. It goes through the proxy that the environment names, but never to
/// loopback. Any number of coroutines, on any threads, may call at once, and copies share their connections.
/// It must not outlive the executor's context.
class client {
public:
  /// Throws `std::invalid_argument`, with a message for the user, on a bad URL or CA file.
  client(boost::asio::any_io_executor executor, std::string_view base_url, client_options options = {});

  /// The request's target is appended to the base URL; an empty one asks for that URL itself. `Host`
  /// and `Content-Length` are set here.
  [[nodiscard]] task<call_result> send(request message, std::optional<duration> timeout = {}) const;
  /// With a body that the caller keeps, until this has ended.
  [[nodiscard]] task<call_result> send(request head, std::string_view body) const;

private:
  struct state;
  std::shared_ptr<state> state_;
};

}  // namespace headway::http
