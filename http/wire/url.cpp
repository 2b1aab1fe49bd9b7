#include "http/wire/url.hpp"

#include <memory>

#include <curl/curl.h>

namespace headway::http {

std::expected<url, std::string> parse_url(std::string_view text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed{curl_url(), curl_url_cleanup};
  const auto part = [&parsed](CURLUPart which, unsigned flags = 0) -> std::optional<std::string> {
    char* found = nullptr;
    if (curl_url_get(parsed.get(), which, &found, flags) != CURLUE_OK) return std::nullopt;
    return std::unique_ptr<char, decltype(&curl_free)>{found, curl_free}.get();
  };
  const bool read =
      !text.contains('\0') &&
      curl_url_set(parsed.get(), CURLUPART_URL, std::string{text}.c_str(), CURLU_PATH_AS_IS) == CURLUE_OK;
  const std::string host = part(CURLUPART_HOST).value_or("");
  const auto server = parse_address(host + ':' + part(CURLUPART_PORT, CURLU_DEFAULT_PORT).value_or(""));
  const auto scheme = part(CURLUPART_SCHEME);
  if (!read || (scheme != "http" && scheme != "https") || !server || server->port == 0)
    return std::unexpected{"is not a URL such as http://HOST:PORT/PATH or https://HOST/PATH"};
  if (part(CURLUPART_USER)) return std::unexpected{"holds a user name or password, which would not be sent"};

  const auto port = part(CURLUPART_PORT);
  const auto query = part(CURLUPART_QUERY);
  return url{scheme == "https", port ? host + ':' + *port : host, *server, *part(CURLUPART_PATH),
             query ? '?' + *query : ""};
}

std::optional<std::string> url_fault(std::string_view text) {
  const auto parts = parse_url(text);
  return parts ? std::nullopt : std::optional{parts.error()};
}

}  // namespace headway::http
