#include <boost/algorithm/string/replace.hpp>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "http/forges/forge_feed.hpp"
#include "http/forges/payload_facts.hpp"

namespace headway::http {
namespace {

/// A row is one of a project's events, and has its note as that is now.
std::optional<listed_comment> read_gitlab_event(const json_view& row) {
  const auto note = row.at("/note");
  if (!note) return std::nullopt;
  const auto time_of = [&](std::string_view pointer) {
    return note->string_at(pointer).and_then(parse_time).transform(to_time_point);
  };
  const auto id = note->integer_at("/id");
  const auto written = time_of("/created_at");
  if (!id || !written) return std::nullopt;
  const bool on_request =
      note->string_at("/noteable_type") == "MergeRequest" && note->boolean_at("/system") != true;
  // The two times of a new note may be some milliseconds apart.
  return listed_comment{.id = *id,
                        .number = on_request ? note->integer_at("/noteable_iid") : std::nullopt,
                        .written = *written,
                        .edited = time_of("/updated_at") >= *written + std::chrono::seconds{1},
                        .json = std::string{note->text()}};
}

webhook gitlab_note_event(const json_view& note, const json_view& pull) {
  namespace json = boost::json;
  std::string payload = serialize(
      json::object{{"object_kind", "note"},
                   {"event_type", "note"},
                   {"user", json::object{{"id", note.integer_at("/author/id").value_or(0)},
                                         {"username", string_or_empty(note, "/author/username")}}},
                   {"object_attributes", json::object{{"id", note.integer_at("/id").value_or(0)},
                                                      {"action", "create"},
                                                      {"note", string_or_empty(note, "/body")},
                                                      {"noteable_type", "MergeRequest"},
                                                      {"created_at", string_or_empty(note, "/created_at")},
                                                      {"updated_at", string_or_empty(note, "/created_at")}}},
                   {"headway", json::object{{"synthesised", true}}}});
  payload.insert(1, fmt::format(R"("project":{},"merge_request":{},"labels":{},)", pull.text_at("/project"),
                                pull.text_at("/object_attributes"), pull.text_at("/labels")));
  return {.event = "note", .payload = std::move(payload)};
}

/// It has no account for a commit's author.
std::optional<listed_branch> read_gitlab_branch(const json_view& row) {
  listed_branch read{string_or_empty(row, "/name"), string_or_empty(row, "/commit/id"),
                     string_or_empty(row, "/commit/message")};
  return read.name.empty() || read.head.empty() ? std::nullopt : std::optional{std::move(read)};
}

webhook gitlab_push_event(const json_view& project, const listed_branch& now, const std::string& before) {
  namespace json = boost::json;
  json::object described{{"id", project.integer_at("/id").value_or(0)},
                         {"git_http_url", string_or_empty(project, "/http_url_to_repo")}};
  for (const std::string name : {"path_with_namespace", "web_url", "default_branch"})
    described[name] = string_or_empty(project, '/' + name);
  json::array commits;
  commits.emplace_back(json::object{{"id", now.head}, {"message", now.message}});
  return {.event = "push",
          .payload = serialize(json::object{{"object_kind", "push"},
                                            {"ref", "refs/heads/" + now.name},
                                            {"before", before},
                                            {"after", now.head},
                                            {"project", std::move(described)},
                                            {"commits", std::move(commits)},
                                            {"headway", json::object{{"synthesised", true}}}})};
}

}  // namespace

const forge_feed& gitlab_feed() {
  static const forge_feed feed{
      .repository_path =
          [](const std::string& name) { return "/projects/" + boost::replace_all_copy(name, "/", "%2F"); },
      .comments_path =
          [](time_point) { return std::string{"/events?action=commented&sort=desc&per_page=100"}; },
      .read_comment = read_gitlab_event,
      .comment_event = gitlab_note_event,
      .branches_path = "/repository/branches",
      .branches_query = "?per_page=100",
      .escapes_slashes = true,
      .read_branch = read_gitlab_branch,
      .push_event = gitlab_push_event};
  return feed;
}

}  // namespace headway::http
