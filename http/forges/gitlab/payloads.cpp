#include "http/forges/gitlab/payloads.hpp"

namespace headway::http {
namespace {

constexpr std::int64_t public_level = 20;

/// The user or the group that a project is in.
std::string namespace_of(const std::string& project) {
  return project.substr(0, project.rfind('/'));
}

void read_gitlab_branches(parsed_webhook& read, const json_view& request) {
  item_facts& facts = read.facts;
  const std::string target = name_at(request, "/target_project_id");
  set_origin(read,
             is_null(request, "/source_project_id")
                 ? true
                 : differ(name_at(request, "/source_project_id"),
                          target.empty() ? read.facts.repository_id : target),
             {namespace_of(string_or_empty(request, "/source/path_with_namespace"))});
  facts.ref = string_or_empty(request, "/source_branch");
  facts.base = string_or_empty(request, "/target_branch");
  facts.draft = request.boolean_at("/draft") == true || request.boolean_at("/work_in_progress") == true;
  if (auto fork = request.string_at("/source/git_http_url")) facts.clone_url = std::move(*fork);
}

void read_merge_request(parsed_webhook& read, const json_view& attributes, const json_view& payload) {
  item_facts& facts = read.facts;
  about_number(read, number_at(attributes, "/iid"));
  read_gitlab_branches(read, attributes);
  facts.head = string_or_empty(attributes, "/last_commit/id");
  facts.before = string_or_empty(attributes, "/oldrev");
  const bool updates = facts.action == "update";
  const std::string state = string_or_empty(attributes, "/state");
  facts.push = updates && !facts.before.empty();
  facts.base_before = string_or_empty(payload, "/changes/target_branch/previous");
  facts.reopens = facts.action == "reopen";
  facts.closed = state == "closed" || state == "merged";
  // A change of title or labels is an update too, and the Test button says `open` whatever the state.
  read.may_cover = (!updates || facts.push) && !(facts.action == "open" && facts.closed);
  read.marks_ready = updates && (payload.boolean_at("/changes/draft/previous") == true ||
                                 payload.boolean_at("/changes/work_in_progress/previous") == true);
  set_role(read, updates || facts.reopens || facts.action == "open",
           facts.action == "close" || facts.action == "merge");
}

void read_gitlab_note(parsed_webhook& read, const json_view& attributes, const json_view& payload) {
  read_time(read, attributes, {read.facts.action == "update" ? "/updated_at" : "/created_at"});
  read.facts.head = string_or_empty(payload, "/merge_request/last_commit/id");
  const std::string state = string_or_empty(payload, "/merge_request/state");
  read.facts.closed = state == "closed" || state == "merged";
  if (payload.at("/issue/iid") && !payload.at("/merge_request/iid"))
    about_issue(read, number_at(payload, "/issue/iid"));
}

run_stage gitlab_stage(const std::string& status) {
  if (status == "success" || status == "failed" || status == "canceled" || status == "skipped")
    return run_stage::ended;
  if (status == "created" || status == "manual" || status == "scheduled" || status == "waiting_for_resource")
    return run_stage::held;
  return status == "running" ? run_stage::running : run_stage::queued;
}

/// A pipeline's fields are its attributes, and a job's are at the top, after `build_`.
void read_gitlab_run(parsed_webhook& read, const json_view& run, const std::string& field) {
  about_run(read, name_at(run, field + "id"), gitlab_stage(string_or_empty(run, field + "status")));
  read_time(read, run, {field + "finished_at", field + "started_at", field + "created_at"});
  read.facts.head = string_or_empty(run, "/sha");
  read.facts.ref = string_or_empty(run, "/ref");
}

}  // namespace

parsed_webhook read_gitlab_payload(std::string kind, const json_view& payload) {
  parsed_webhook read{.facts = {.repository_id = name_at(payload, "/project/id")}};
  if (read.facts.repository_id.empty()) read.facts.repository_id = name_at(payload, "/project_id");
  item_facts& facts = read.facts;
  facts.event = first_string(payload, {"/object_kind", "/event_name"});
  if (facts.event.empty()) facts.event = std::move(kind);
  facts.repository = string_or_empty(payload, "/project/path_with_namespace");
  facts.clone_url = first_string(payload, {"/project/git_http_url", "/project/http_url"});
  facts.sender = first_string(payload, {"/user/username", "/user_username"});
  facts.is_public = number_at(payload, "/project/visibility_level") == public_level;
  read.owners = {namespace_of(facts.repository)};

  if (facts.event == "push" || facts.event == "tag_push")
    about_ref(read, string_or_empty(payload, "/ref"), string_or_empty(payload, "/before"),
              string_or_empty(payload, "/after"));
  if (facts.event == "build") read_gitlab_run(read, payload, "/build_");
  const auto attributes = payload.at("/object_attributes");
  if (!attributes) return read;

  facts.action = string_or_empty(*attributes, "/action");
  read_time(read, *attributes, {"/updated_at"});
  if (facts.event == "merge_request") read_merge_request(read, *attributes, payload);
  if (facts.event == "issue") about_issue(read, number_at(*attributes, "/iid"));
  if (facts.event == "note") read_gitlab_note(read, *attributes, payload);
  if (facts.event == "pipeline") read_gitlab_run(read, *attributes, "/");
  if (const auto number = number_at(payload, "/merge_request/iid");
      number && (facts.event == "note" || facts.event == "pipeline")) {
    about_number(read, number);
    read_gitlab_branches(read, *payload.at("/merge_request"));
  }
  const account actor{facts.sender, number_at(payload, "/user/id").value_or(0)};
  if (facts.event == "note" || facts.action.contains("approv")) facts.commenter = actor;
  if (is_among(facts.fork_owner, {actor.name})) facts.fork_owner = actor;
  return read;
}

event_details read_gitlab_details(const item_facts& facts, const json_view& payload) {
  // GitLab says nothing of bots, but it names the users of its access tokens and service accounts so.
  static const pattern bot_names = *pattern::regex(R"(^(project|group)_\d+_bot|^service_account_)", false);
  std::string about = payload.at("/issue/iid") ? "/issue" : "/merge_request";
  if (facts.event == "merge_request" || facts.event == "issue") about = "/object_attributes";
  event_details read{
      .title = string_or_empty(payload, about + "/title"),
      .text = facts.event == "note" ? payload.string_at("/object_attributes/note") : std::nullopt,
      .message = facts.on_branch ? message_of(payload, facts.head)
                                 : first_string(payload, {about + "/last_commit/message", "/commit/message"}),
      .labels = strings_in(payload, payload.at("/labels") ? "/labels" : about + "/labels", "/title"),
      .bot = bot_names.matches(facts.sender),
      .merged = facts.action == "merge" || payload.string_at(about + "/state") == "merged",
      .default_branch = string_or_empty(payload, "/project/default_branch")};
  if (facts.event == "note" && facts.action != "update" &&
      payload.boolean_at("/object_attributes/system") != true)
    read.new_comment = name_at(payload, "/object_attributes/id");
  return read;
}

}  // namespace headway::http
