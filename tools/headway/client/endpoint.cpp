#include "tools/headway/client/endpoint.hpp"

#include <filesystem>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "http/wire/url.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"

namespace headway::client {
namespace {

constexpr const char* default_api = "http://127.0.0.1:8081";
constexpr const char* default_data = "headway-data";

std::string choose(const std::string& flag, const char* name, const char* fallback) {
  return flag.empty() ? environment_variable(name).value_or(fallback) : flag;
}

std::string api_url(const flags& given) {
  std::string url = boost::trim_copy(choose(given.api, "HEADWAY_API", default_api));
  if (!url.contains("://")) url.insert(0, "http://");  // As `api_listen` spells it.
  while (url.ends_with('/')) url.pop_back();
  if (const auto fault = http::url_fault(url))
    throw cli::failure{fmt::format("{} {}", given.api.empty() ? "HEADWAY_API" : "--api", *fault)};
  return url;
}

bool is_local(const std::string& url) {
  const auto parsed = http::parse_url(url);  // The client's own reading, so that the two cannot disagree.
  return parsed && http::is_loopback(parsed->server.host);
}

/// Without what an editor or `echo` puts around it.
std::string clean_token(std::string_view written, std::string_view origin) {
  std::string token = boost::trim_copy(std::string{written});
  if (has_control_character(token))
    throw cli::failure{fmt::format("the token in {} holds a control character", origin)};
  return token;
}

}  // namespace

std::vector<cli::option> with_api_options(flags& into, std::vector<cli::option> own) {
  own.push_back({"--api", "URL", fmt::format("The server's API (default: HEADWAY_API, or {})", default_api),
                 &into.api});
  own.push_back({"--data", "DIR",
                 fmt::format("A local server's data folder, whose token is used unless HEADWAY_TOKEN is set "
                             "(default: HEADWAY_DATA, or {})",
                             default_data),
                 &into.data});
  return own;
}

std::string local_url(http::address bound) {
  if (bound.host == "0.0.0.0") bound.host = "127.0.0.1";
  if (bound.host == "::") bound.host = "::1";
  return "http://" + to_string(bound);
}

endpoint find_endpoint(const flags& given) {
  const std::string url = api_url(given);
  if (const auto token = environment_variable("HEADWAY_TOKEN"))
    return {url, clean_token(*token, "HEADWAY_TOKEN"), "the token came from HEADWAY_TOKEN"};
  if (!is_local(url))
    return {url, "", "set HEADWAY_TOKEN, since a local data folder's token is never sent to another machine"};

  const std::string path =
      std::filesystem::path{choose(given.data, "HEADWAY_DATA", default_data)} / "api.token";
  const auto token = read_text(path);
  if (!token || token->empty())
    return {url, "", fmt::format("{} cannot be read; set HEADWAY_TOKEN, or give the server's --data", path)};
  return {url, clean_token(token->substr(0, token->find('\n')), path),
          fmt::format("the token came from {}; set HEADWAY_TOKEN, or give this server's --data", path)};
}

}  // namespace headway::client
