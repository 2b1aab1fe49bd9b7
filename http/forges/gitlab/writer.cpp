#include "http/forges/gitlab/writer.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "http/forges/forge_api.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::string_view gitlab_author = "/author/username";
constexpr std::size_t max_gitlab_url = 255;

/// A line that begins with a slash is a quick action. Markdown does not show a space before it.
std::string without_quick_actions(std::string text) {
  boost::replace_all(text, "\n/", "\n /");
  return text.starts_with('/') ? ' ' + text : text;
}

std::string gitlab_state(check_state state) {
  if (state == check_state::running) return "running";
  if (state == check_state::success) return "success";
  if (state == check_state::failure) return "failed";
  return state == check_state::unchecked ? "canceled" : "pending";
}

std::string gitlab_status(const commit_check& shown, check_state state) {
  boost::json::object fields{
      {"state", gitlab_state(state)}, {"name", shown.name}, {"description", shown.description}};
  if (!shown.branch.empty()) fields["ref"] = shown.branch;
  if (!shown.url.empty() && shown.url.size() <= max_gitlab_url) fields["target_url"] = shown.url;
  return serialize(fields);
}

/// By its id if that is known, which no rename changes.
api_result<std::string> project_path(const repository_ref& project) {
  if (whole_number(project.id)) return "/projects/" + project.id;
  if (!is_plain_path(project.name, project.name.size()))
    return unusable("that is no name of a project there");
  return "/projects/" + boost::replace_all_copy(project.name, "/", "%2F");
}

/// The project has been located.
std::string notes_path(const pull_ref& on, std::optional<std::int64_t> id = {}) {
  return fmt::format("{}/merge_requests/{}/notes{}", project_path(on.repository).value(), on.number,
                     id ? fmt::format("/{}", *id) : "");
}

class gitlab_writer final : public forge_writer {
public:
  explicit gitlab_writer(api_caller calls) : calls_{std::move(calls)} {}

  page_rules rules() const override {
    return {
        .max_comment = 1'000'000,
        .defuse = without_quick_actions,
        .for_statuses = "the scope api, and the role Developer, or for a protected branch the right to merge",
        .for_comments = "the scope api, and the role Reporter"};
  }

  task<api_result<repository_ref>> locate(repository_ref known, std::stop_token abandoned) override {
    const api_result<std::string> path = project_path(known);
    if (!path) co_return std::unexpected{path.error()};
    if (whole_number(known.id)) co_return known;
    const api_result<std::string> id = field_in(co_await calls_.get("", *path, abandoned), "/id");
    if (!id && id.error().cause != api_error::unusable) co_return std::unexpected{id.error()};
    known.id = id.value_or("");
    co_return known;
  }

  /// A status that has not ended can only go forward. To say anything else, it must be ended first.
  task<api_result<void>> set_status(repository_ref in, commit_check shown,
                                    std::stop_token abandoned) override {
    const api_result<std::string> project = project_path(in);
    if (!project) co_return std::unexpected{project.error()};
    if (!is_plain_path(shown.head, 0)) co_return unusable("its head is no commit");
    const std::string target = *project + "/statuses/" + shown.head;
    api_result<void> written = co_await post(target, gitlab_status(shown, shown.state), abandoned);
    if (written || !written.error().detail.contains("Cannot transition")) co_return written;
    if (shown.state != check_state::waiting &&
        written.error().detail.contains("from :" + gitlab_state(shown.state)))
      co_return api_result<void>{};
    written = co_await post(target, gitlab_status(shown, check_state::unchecked), abandoned);
    if (!written) co_return written;
    co_return co_await post(target, gitlab_status(shown, shown.state), abandoned);
  }

  task<api_result<std::string>> own_account(std::stop_token abandoned) override {
    co_return field_in(co_await calls_.get("", "/user", abandoned), "/username");
  }

  task<api_result<api_page<forge_comment>>> comments(pull_ref on, page_query asked) override {
    const auto reply = co_await calls_.page("", notes_path(on) + "?order_by=created_at&sort=asc&per_page=100",
                                            std::move(asked));
    co_return page_of<forge_comment>(reply, std::bind_front(read_comment, gitlab_author));
  }

  task<api_result<forge_comment>> put_comment(pull_ref on, std::optional<std::int64_t> id, std::string text,
                                              std::stop_token abandoned) override {
    const std::string method = id ? "PUT" : "POST";
    co_return comment_in(co_await calls_.write("", method, notes_path(on, id), comment_body(text), abandoned),
                         gitlab_author);
  }

  task<api_result<void>> delete_comment(pull_ref on, std::int64_t id, std::stop_token abandoned) override {
    co_return success_of(co_await calls_.write("", "DELETE", notes_path(on, id), "", abandoned));
  }

private:
  task<api_result<void>> post(std::string target, std::string body, std::stop_token abandoned) const {
    co_return success_of(
        co_await calls_.write("", "POST", std::move(target), std::move(body), std::move(abandoned)));
  }

  api_caller calls_;
};

}  // namespace

std::unique_ptr<forge_writer> make_gitlab_writer(api_caller calls) {
  return std::make_unique<gitlab_writer>(std::move(calls));
}

}  // namespace headway::http
