#include "http/forges/forge_guide.hpp"
#include "http/json/view.hpp"

namespace headway::http {
namespace {

/// One that hides itself from visitors refuses even this, in words of its own.
bool is_gitea_greeting(const response& reply) {
  const auto document = json_view::parse(reply.body);
  if (!document) return false;
  return reply.status == 200 ? document->string_at("/version").has_value()
                             : document->text_at("/message").starts_with("Only signed in user");
}

}  // namespace

const forge_guide& gitea_guide() {
  static const forge_guide guide{.title = "Gitea or Forgejo",
                                 .api_path = "/api/v1",
                                 .greeting = "/version",
                                 .recognises = is_gitea_greeting,
                                 .token_page = "/user/settings/applications",
                                 .for_everything = "the scopes write:repository, write:issue and read:user",
                                 .for_code = "the scope write:repository",
                                 .for_pulls = "the scope write:repository",
                                 .for_account = "the scope read:user",
                                 .for_writers = "an admin of the repository",
                                 .commits_path = "/branches?limit=1",
                                 .comments_path = github_guide().comments_path};
  return guide;
}

}  // namespace headway::http
