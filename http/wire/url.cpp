#include "http/wire/url.hpp"

#include <algorithm>
#include <cctype>

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

#include "store/base/text.hpp"

namespace headway::http {

// Boost.URL 1.81 sees only the path. It reads the host 10.0.0.1.example.com as 10.0.0.1, and wraps a port
// past 65535 around, either of which would send a token to the wrong server.
std::expected<url, std::string> parse_url(std::string_view text) {
  const std::unexpected<std::string> malformed{
      "is not a URL such as http://HOST:PORT/PATH or https://HOST/PATH"};
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = lower_case(text.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https")) return malformed;
  text.remove_prefix(scheme_end + 3);

  url parts{.secure = scheme == "https", .authority = std::string{text.substr(0, text.find_first_of("/?#"))}};
  if (parts.authority.contains('@'))
    return std::unexpected{"holds a user name or password, which would not be sent"};
  const auto fits = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view{".-_:[]"}.contains(c);
  };
  const bool has_port = parts.authority.contains(':') && !parts.authority.ends_with(']');
  const char* const usual_port = parts.secure ? ":443" : ":80";
  const auto server = parse_address(has_port ? parts.authority : parts.authority + usual_port);
  const std::string rest = "//host" + std::string{text.substr(parts.authority.size())};
  const auto target = boost::urls::parse_relative_ref(rest);
  if (!server || server->port == 0 || !std::ranges::all_of(parts.authority, fits) || !target)
    return malformed;

  parts.server = *server;
  parts.path = target->encoded_path();
  if (target->has_query()) parts.query = '?' + std::string{target->encoded_query()};
  return parts;
}

std::optional<std::string> url_fault(std::string_view text) {
  const auto parts = parse_url(text);
  return parts ? std::nullopt : std::optional{parts.error()};
}

}  // namespace headway::http
