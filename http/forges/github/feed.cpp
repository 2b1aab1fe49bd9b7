// Gitea's replies differ from GitHub's in a few fields, so both are read here.
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "http/forges/forge_feed.hpp"
#include "http/forges/payload_facts.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

std::optional<listed_comment> read_listed_github_comment(const json_view& row) {
  const auto id = row.integer_at("/id");
  const auto written = row.string_at("/created_at").and_then(parse_time);
  if (!id || !written) return std::nullopt;
  const std::string on = first_string(row, {"/pull_request_url", "/issue_url"});
  const std::string number = on.substr(on.rfind('/') + 1);
  const bool on_issue = string_or_empty(row, "/html_url").contains("/issues/" + number + '#');
  return listed_comment{.id = *id,
                        .number = on_issue ? std::nullopt : whole_number(number),
                        .written = to_time_point(*written),
                        .edited = row.string_at("/updated_at").and_then(parse_time) > written,
                        .json = std::string{row.text()}};
}

std::string_view raw_at(const json_view& value, std::string_view pointer) {
  const auto found = value.at(pointer);
  return found ? found->text() : "null";
}

/// Like Gitea's, it has the pull request beside the issue, and so tells the head and the fork.
webhook github_comment_event(const json_view& comment, const json_view& pull) {
  std::string issue;
  for (const std::string_view name : {"number", "title", "state", "draft", "labels", "user", "updated_at"})
    issue += fmt::format(R"("{}":{},)", name, raw_at(pull, fmt::format("/pull_request/{}", name)));
  return {.event = "issue_comment",
          .payload = fmt::format(
              R"({{"action":"created","issue":{{{}"pull_request":{{}}}},"pull_request":{},"comment":{},)"
              R"("repository":{},"sender":{},"headway":{{"synthesised":true}}}})",
              issue, raw_at(pull, "/pull_request"), comment.text(), raw_at(pull, "/repository"),
              raw_at(comment, "/user"))};
}

std::optional<listed_branch> read_github_branch(const json_view& row) {
  listed_branch read{string_or_empty(row, "/name"), first_string(row, {"/commit/sha", "/commit/id"}),
                     first_string(row, {"/commit/commit/message", "/commit/message"}),
                     first_string(row, {"/commit/author/login", "/commit/author/username"})};
  return read.name.empty() || read.head.empty() ? std::nullopt : std::optional{std::move(read)};
}

webhook github_push_event(const json_view& repository, const listed_branch& now, const std::string& before) {
  namespace json = boost::json;
  std::string payload =
      serialize(json::object{{"ref", "refs/heads/" + now.name},
                             {"before", before},
                             {"after", now.head},
                             {"head_commit", json::object{{"id", now.head}, {"message", now.message}}},
                             {"sender", json::object{{"login", now.author}}},
                             {"headway", json::object{{"synthesised", true}}}});
  payload.insert(1, fmt::format(R"("repository":{},)", repository.text()));
  return {.event = "push", .payload = std::move(payload)};
}

}  // namespace

const forge_feed& github_feed() {
  static const forge_feed feed{
      .repository_path = [](const std::string& name) { return "/repos/" + name; },
      .comments_path =
          [](time_point since) {
            const auto seconds = std::chrono::floor<std::chrono::seconds>(since).time_since_epoch().count();
            // Whether `since` takes in its own second differs.
            return "/issues/comments?sort=created&direction=desc&per_page=100&since=" +
                   format_time(timestamp{seconds - 1});
          },
      .read_comment = read_listed_github_comment,
      .comment_event = github_comment_event,
      .branches_path = "/branches",
      .branches_query = "?per_page=100",
      .read_branch = read_github_branch,
      .push_event = github_push_event};
  return feed;
}

}  // namespace headway::http
