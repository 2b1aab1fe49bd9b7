#include "http/forges/gitea/writer.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace headway::http {
namespace {

/// In a comment on a pull request, `closes #3` has the merge close that issue. It takes a plain space.
std::string without_closing_keywords(std::string text) {
  static const re2::RE2 keyword{
      R"((?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?):?) (\S*[#!/]\d))"};
  re2::RE2::GlobalReplace(&text, keyword, "\\1\u00a0\\2");
  return text;
}

}  // namespace

page_rules gitea_writer::rules() const {
  return {.max_comment = github_writer::rules().max_comment,
          .defuse = without_closing_keywords,
          .for_statuses = "the scope write:repository, and an account that may push",
          .for_comments = "the scope write:issue"};
}

/// A commit that it does not have is a 500, which must not pass for an outage.
task<api_result<void>> gitea_writer::set_status(repository_ref in, commit_check shown,
                                                std::stop_token abandoned) {
  const api_result<void> written = co_await github_writer::set_status(in, shown, abandoned);
  if (written || written.error().status != 500) co_return written;
  const auto commit = co_await calls().get(
      in.name, fmt::format("/repos/{}/git/commits/{}?stat=false&files=false", in.name, shown.head),
      abandoned);
  if (commit || commit.error().status != 404) co_return written;
  co_return gone(fmt::format("{} has no commit {}", in.name, shown.head));
}

}  // namespace headway::http
