// Requests and responses as plain values, so that only the server sees Beast and only the client libcurl.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "store/model/body.hpp"

namespace headway::http {

/// A target without its query.
[[nodiscard]] inline std::string_view path_of(std::string_view target) {
  return target.substr(0, target.find('?'));
}

struct request {
  std::string method;
  std::string target;  ///< Path and query, percent-encoded.
  header_list headers;
  std::string body;
  std::stop_token abandoned;  ///< Stopped once nobody waits for the response any more.

  [[nodiscard]] std::string_view path() const { return path_of(target); }
};

struct response {
  int status = 200;
  header_list headers;
  std::string body;
};

/// The first header of that name, in any letter case.
[[nodiscard]] std::optional<std::string_view> find_header(const header_list& headers, std::string_view name);

}  // namespace headway::http
