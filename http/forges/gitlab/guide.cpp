#include <fmt/core.h>

#include "http/forges/forge_guide.hpp"
#include "http/json/view.hpp"

namespace headway::http {
namespace {

std::optional<hosted_forge> hosted_gitlab(const std::string& host) {
  if (host != "gitlab.com" && host != "www.gitlab.com" && host != "altssh.gitlab.com") return std::nullopt;
  return hosted_forge{"https://gitlab.com", "https://gitlab.com/api/v4"};
}

/// It tells its version only to those who have a token.
bool is_gitlab_greeting(const response& reply) {
  const auto document = json_view::parse(reply.body);
  return document && (document->string_at("/message") == "401 Unauthorized" || document->at("/revision"));
}

}  // namespace

const forge_guide& gitlab_guide() {
  static const forge_guide guide{
      .title = "GitLab",
      .hosted_at = hosted_gitlab,
      .api_path = "/api/v4",
      .greeting = "/version",
      .recognises = is_gitlab_greeting,
      .token_page = "/-/user_settings/personal_access_tokens",
      .for_everything = "the scope api",
      .for_code = "the scope api, and the role Developer",
      .for_pulls = "the scope api, and a project that has merge requests",
      .for_account = "the scope api",
      .for_writers = "a member of the project",
      .commits_path = "/repository/commits?per_page=1",
      .comments_path = [](std::int64_t number) { return fmt::format("/merge_requests/{}/notes", number); }};
  return guide;
}

}  // namespace headway::http
