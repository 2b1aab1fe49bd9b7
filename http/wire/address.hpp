#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace headway::http {

/// Where a server listens.
struct address {
  std::string host = "127.0.0.1";  ///< An IP address or a name.
  std::uint16_t port = 0;          ///< Zero lets the system choose.

  friend bool operator==(const address&, const address&) = default;
};

/// Reads `HOST:PORT` or `[IPv6]:PORT`.
[[nodiscard]] std::optional<address> parse_address(std::string_view text);
[[nodiscard]] std::string to_string(const address& where);

/// Whether a host, which may be in brackets, is `localhost` or a loopback address.
[[nodiscard]] bool is_loopback(std::string_view host);

}  // namespace headway::http
