#include "http/forges/github/writer.hpp"

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "http/forges/github/pulls.hpp"

namespace headway::http {
namespace {

constexpr std::string_view github_author = "/user/login";

/// Gitea has `warning` and `skipped` too, but those let a merge through.
std::string_view github_state(check_state state) {
  if (state == check_state::success) return "success";
  if (state == check_state::failure) return "failure";
  return state == check_state::unchecked ? "error" : "pending";
}

std::string github_status(const commit_check& shown) {
  boost::json::object fields{
      {"state", github_state(shown.state)}, {"context", shown.name}, {"description", shown.description}};
  if (!shown.url.empty()) fields["target_url"] = shown.url;
  return serialize(fields);
}

api_result<repository_ref> github_repository_in(const api_result<response>& reply) {
  const api_result<std::string> name = field_in(reply, "/full_name");
  if (!name) return std::unexpected{name.error()};
  return repository_ref{*name, field_in(reply, "/id").value_or("")};
}

}  // namespace

page_rules github_writer::rules() const {
  return {.max_comment = 65'536,
          .defuse = [](std::string text) { return text; },
          .for_statuses = as_app_ ? "the App's permission \"Commit statuses: write\""
                                  : "the permission \"Commit statuses: write\", or the scope repo:status",
          .for_comments = as_app_ ? "the App's permission \"Pull requests: write\""
                                  : "the permission \"Pull requests: write\", or the scope repo"};
}

task<api_result<repository_ref>> github_writer::locate(repository_ref known, std::stop_token abandoned) {
  if (const auto path = pulls_path(known.name); !path) co_return std::unexpected{path.error()};
  const auto named = github_repository_in(co_await calls_.get(known.name, "/repos/" + known.name, abandoned));
  if (named && (known.id.empty() || named->id == known.id)) co_return named;
  if (!named && named.error().cause != api_error::unusable) co_return named;
  if (!is_plain_path(known.id, 0) || (!named && named.error().status != 404)) co_return known;

  const auto found =
      github_repository_in(co_await calls_.get(known.name, "/repositories/" + known.id, abandoned));
  if (found || found.error().cause != api_error::unusable) co_return found;
  if (named) co_return gone(fmt::format("{} is the name of another repository now", known.name));
  co_return known;
}

task<api_result<void>> github_writer::set_status(repository_ref in, commit_check shown,
                                                 std::stop_token abandoned) {
  if (const auto path = pulls_path(in.name); !path) co_return std::unexpected{path.error()};
  if (!is_plain_path(shown.head, 0)) co_return unusable("its head is no commit");
  co_return success_of(co_await calls_.write(in.name, "POST",
                                             fmt::format("/repos/{}/statuses/{}", in.name, shown.head),
                                             github_status(shown), abandoned));
}

task<api_result<std::string>> github_writer::own_account(std::stop_token abandoned) {
  if (!as_app_) co_return field_in(co_await calls_.get("", "/user", abandoned), "/login");
  const api_result<std::string> slug = field_in(co_await calls_.get("", "/app", abandoned), "/slug");
  co_return slug ? *slug + "[bot]" : slug;
}

task<api_result<api_page<forge_comment>>> github_writer::comments(pull_ref on, page_query asked) {
  const std::string& name = on.repository.name;
  const auto reply = co_await calls_.page(
      name, fmt::format("/repos/{}/issues/{}/comments?per_page=100", name, on.number), std::move(asked));
  co_return page_of<forge_comment>(reply, std::bind_front(read_comment, github_author));
}

task<api_result<forge_comment>> github_writer::put_comment(pull_ref on, std::optional<std::int64_t> id,
                                                           std::string text, std::stop_token abandoned) {
  const std::string& name = on.repository.name;
  const std::string method = id ? "PATCH" : "POST";
  const std::string target = id ? fmt::format("/repos/{}/issues/comments/{}", name, *id)
                                : fmt::format("/repos/{}/issues/{}/comments", name, on.number);
  co_return comment_in(co_await calls_.write(name, method, target, comment_body(text), abandoned),
                       github_author);
}

task<api_result<void>> github_writer::delete_comment(pull_ref on, std::int64_t id,
                                                     std::stop_token abandoned) {
  const std::string& name = on.repository.name;
  co_return success_of(co_await calls_.write(
      name, "DELETE", fmt::format("/repos/{}/issues/comments/{}", name, id), "", abandoned));
}

}  // namespace headway::http
