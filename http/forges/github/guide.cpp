#include <fmt/core.h>

#include "http/forges/forge_guide.hpp"
#include "http/json/view.hpp"

namespace headway::http {
namespace {

std::optional<hosted_forge> hosted_github(const std::string& host) {
  if (host == "github.com" || host == "www.github.com" || host == "ssh.github.com")
    return hosted_forge{"https://github.com", "https://api.github.com"};
  if (host.ends_with(".ghe.com")) return hosted_forge{"https://" + host, "https://api." + host};
  return std::nullopt;
}

/// An Enterprise Server names itself in its API's replies, also when it asks everybody to sign in.
bool is_github_greeting(const response& reply) {
  const auto document = json_view::parse(reply.body);
  return document && (reply.status == 200 || reply.status == 401) &&
         (find_header(reply.headers, "X-GitHub-Enterprise-Version") ||
          find_header(reply.headers, "X-GitHub-Request-Id") ||
          document->at("/verifiable_password_authentication") || document->at("/installed_version"));
}

}  // namespace

const forge_guide& github_guide() {
  static const forge_guide guide{
      .title = "GitHub",
      .hosted_at = hosted_github,
      .api_path = "/api/v3",
      .greeting = "/meta",
      .recognises = is_github_greeting,
      .token_page = "/settings/tokens",
      .for_everything =
          R"(the permissions "Contents: read", "Pull requests: write" and "Commit statuses: write", or the scope repo)",
      .for_code = R"(the permission "Contents: read", or the scope repo)",
      .for_pulls = R"(the permission "Pull requests: write", or the scope repo)",
      .for_account = "a personal access token",
      .for_writers = "an account that may push",
      .commits_path = "/commits?per_page=1",
      .comments_path = [](std::int64_t number) { return fmt::format("/issues/{}/comments", number); }};
  return guide;
}

}  // namespace headway::http
