#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "http/wire/address.hpp"

namespace headway::http {

/// An `http` or `https` URL, in the parts that a client needs.
struct url {
  bool secure = false;
  std::string authority;  ///< The host, and the port if one was written.
  address server;
  std::string path;   ///< Percent-encoded, and at least `/`.
  std::string query;  ///< With its `?`, if there is one.

  /// Without the path and the query, which may hold a secret.
  std::string origin() const { return (secure ? "https://" : "http://") + authority; }
};

/// The error follows a setting's name: `is not a URL ...`.
[[nodiscard]] std::expected<url, std::string> parse_url(std::string_view text);

/// Only that error, if there is one.
[[nodiscard]] std::optional<std::string> url_fault(std::string_view text);

}  // namespace headway::http
