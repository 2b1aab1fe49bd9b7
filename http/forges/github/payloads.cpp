#include "http/forges/github/payloads.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/erase.hpp>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// Each has an object of its own name.
constexpr std::array<std::string_view, 4> github_runs{"check_run", "check_suite", "workflow_run",
                                                      "workflow_job"};

void read_github_push(parsed_webhook& read, const json_view& payload) {
  about_ref(read, string_or_empty(payload, "/ref"), string_or_empty(payload, "/before"),
            payload.boolean_at("/deleted") == true ? no_commit : string_or_empty(payload, "/after"));
  if (const auto pushed = number_at(payload, "/repository/pushed_at"))
    read.facts.version = timestamp{*pushed};
  else
    read_time(read, payload, {"/repository/pushed_at"});
}

std::string owner_of(const std::string& full_name) {
  return full_name.substr(0, full_name.find('/'));
}

/// Whether the author of a pull request, a comment or a review is said to belong to the repository.
bool is_by_member(const json_view& written) {
  const std::string association = string_or_empty(written, "/author_association");
  return association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR";
}

/// `holder` has the head's repository at the pointer.
void read_github_origin(parsed_webhook& read, const json_view& holder, const std::string& repository) {
  std::optional<bool> in_fork = differ(name_at(holder, repository + "/id"), read.facts.repository_id);
  if (in_fork == false) {
    set_origin(read, false);
    return;
  }
  const std::string name = string_or_empty(holder, repository + "/full_name");
  if (!in_fork) in_fork = differ(name_at(holder, "/head/repo_id"), name_at(holder, "/base/repo_id"));
  if (!in_fork) in_fork = differ(name_at(holder, repository + "/id"), name_at(holder, "/base/repo/id"));
  if (!in_fork) in_fork = differ(lower_case(name), lower_case(read.facts.repository));
  if (is_null(holder, repository)) in_fork = true;
  set_origin(read, in_fork, {holder.string_at(repository + "/owner/login").value_or(owner_of(name))});
}

/// Gitea's review names no author, who is the sender.
void read_github_commenter(parsed_webhook& read, const json_view& payload) {
  for (const char* kind : {"/review", "/comment"})
    if (const auto written = payload.at(kind); written && written->kind() == json_kind::object) {
      read.facts.commenter = {written->string_at("/user/login").value_or(read.facts.sender)};
      if (is_by_member(*written)) read.members.push_back(read.facts.commenter->name);
    }
}

void read_github_pull(parsed_webhook& read, const json_view& pull, const json_view& payload) {
  item_facts& facts = read.facts;
  about_number(read, number_at(pull, "/number").or_else([&] { return number_at(payload, "/number"); }));
  read_time(read, pull, {"/updated_at"});
  facts.base = string_or_empty(pull, "/base/ref");
  facts.draft = pull.boolean_at("/draft") == true;
  facts.closed = pull.string_at("/state") == "closed";
  if (const auto head = pull.at("/head")) {
    facts.head = string_or_empty(*head, "/sha");
    facts.ref = string_or_empty(*head, "/ref");
    if (auto fork = head->string_at("/repo/clone_url")) facts.clone_url = std::move(*fork);
  }
  read_github_origin(read, pull, "/head/repo");
  if (facts.origin == head_origin::fork && is_by_member(pull))
    read.members.push_back(string_or_empty(pull, "/user/login"));
}

void read_github_pull_event(parsed_webhook& read, const json_view& payload, std::string_view push_action) {
  item_facts& facts = read.facts;
  if (!facts.number) about_number(read, number_at(payload, "/number"));
  facts.push = facts.action == push_action;
  // Gitea has the second.
  if (const auto changes = payload.at("/changes"))
    facts.base_before = first_string(*changes, {"/base/ref/from", "/ref/from"});
  facts.reopens = facts.action == "reopened";
  read.marks_ready = facts.action == "ready_for_review";
  if (facts.push) facts.before = string_or_empty(payload, "/before");
  if (facts.push && facts.head.empty()) facts.head = string_or_empty(payload, "/after");
  set_role(read, facts.push || facts.reopens || facts.action == "opened", facts.action == "closed");
}

run_stage github_stage(const std::string& status, const std::string& action) {
  if (status == "completed" || action == "completed") return run_stage::ended;
  if (status == "waiting" || status == "pending" || action == "waiting") return run_stage::held;
  return status == "in_progress" ? run_stage::running : run_stage::queued;
}

void read_github_run(parsed_webhook& read, const json_view& run) {
  about_run(read, name_at(run, "/id"), github_stage(string_or_empty(run, "/status"), read.facts.action));
  read_time(read, run, {"/updated_at", "/completed_at", "/started_at", "/created_at"});
  read.facts.head = string_or_empty(run, "/head_sha");
  read.facts.ref = string_or_empty(run, "/head_branch");
  // These two actions ask for a run and report no state, so they must not cover a report.
  read.may_cover = read.facts.action != "rerequested" && read.facts.action != "requested_action";

  if (run.at("/head_repository")) read_github_origin(read, run, "/head_repository");
  // That is all that a check says of a commit in a fork.
  if (is_null(run, read.facts.event == "check_run" ? "/check_suite/head_branch" : "/head_branch") &&
      read.facts.event.starts_with("check_"))
    set_origin(read, true);

  // The list may have pull requests of other repositories, which merge this one's branch.
  std::vector<json_view> pulls = run.elements_at("/pull_requests");
  std::erase_if(pulls, [&](const json_view& pull) {
    const std::string home = name_at(pull, "/base/repo/id");
    return !home.empty() && !read.facts.repository_id.empty() && home != read.facts.repository_id;
  });
  if (pulls.size() != 1) return;
  about_number(read, number_at(pulls.front(), "/number"));
  read.facts.base = string_or_empty(pulls.front(), "/base/ref");
  if (!run.at("/head_repository")) read_github_origin(read, pulls.front(), "/head/repo");
}

void read_github_status(parsed_webhook& read, const json_view& payload) {
  read.facts.head = string_or_empty(payload, "/sha");
  about_run(read, read.facts.head.empty() ? "" : read.facts.head + '/' + string_or_empty(payload, "/context"),
            payload.string_at("/state") == "pending" ? run_stage::running : run_stage::ended);
  read_time(read, payload, {"/updated_at", "/created_at"});
}

void read_merge_group(parsed_webhook& read, const json_view& group) {
  read.facts.head = string_or_empty(group, "/head_sha");
  read.facts.ref = string_or_empty(group, "/head_ref");
  read.facts.base = boost::erase_first_copy(string_or_empty(group, "/base_ref"), "refs/heads/");
  about_run(read, read.facts.head, read.facts.action == "destroyed" ? run_stage::ended : run_stage::queued);
}

}  // namespace

parsed_webhook read_github_shape(std::string event, const json_view& payload, std::string_view push_action) {
  parsed_webhook read{
      .facts = {.event = std::move(event), .sender = string_or_empty(payload, "/sender/login")}};
  item_facts& facts = read.facts;
  if (const auto repository = payload.at("/repository")) {
    facts.repository = string_or_empty(*repository, "/full_name");
    facts.clone_url = string_or_empty(*repository, "/clone_url");
    read.facts.repository_id = name_at(*repository, "/id");
    read.owners = {owner_of(facts.repository)};
    facts.is_public = repository->boolean_at("/private") == false;
  }
  if (facts.event == "push") {
    read_github_push(read, payload);
    return read;
  }

  facts.action = string_or_empty(payload, "/action");
  if (const auto pull = payload.at("/pull_request"); pull && pull->kind() == json_kind::object) {
    read_github_pull(read, *pull, payload);
  } else if (const auto issue = payload.at("/issue")) {
    about_number(read, number_at(*issue, "/number"));
    read_time(read, *issue, {"/updated_at"});
    facts.draft = issue->boolean_at("/draft") == true;
    const bool is_pull = issue->at("/pull_request") && !is_null(*issue, "/pull_request");
    if (is_pull) set_origin(read, std::nullopt);
    facts.closed = is_pull && issue->string_at("/state") == "closed";
  }
  read_github_commenter(read, payload);
  if (facts.event == "pull_request") {
    read_github_pull_event(read, payload, push_action);
  } else if (facts.event == "status") {
    read_github_status(read, payload);
  } else if (const auto own = payload.at('/' + facts.event); own && facts.event == "merge_group") {
    read_merge_group(read, *own);
  } else if (own && std::ranges::count(github_runs, facts.event) > 0) {
    read_github_run(read, *own);
  } else if (facts.number && facts.action != "deleted" && facts.action != "dismissed") {
    read_time(read, payload, {facts.action == "edited" ? "/comment/updated_at" : "/comment/created_at"});
    if (facts.action == "submitted") read_time(read, payload, {"/review/submitted_at"});
  }
  return read;
}

event_details read_github_details(const item_facts& facts, const json_view& payload) {
  const std::string about =
      payload.at("/pull_request/title") || !payload.at("/issue") ? "/pull_request" : "/issue";
  event_details read{
      .title = string_or_empty(payload, about + "/title"),
      .message = first_string(payload, {"/head_commit/message", '/' + facts.event + "/head_commit/message"}),
      .labels = strings_in(payload, about + "/labels", "/name"),
      .bot = payload.string_at("/sender/type") == "Bot",
      .merged = payload.boolean_at("/pull_request/merged") == true ||
                !first_string(payload, {"/pull_request/merged_at", "/issue/pull_request/merged_at"}).empty()};
  if (read.message.empty() && facts.on_branch) read.message = message_of(payload, facts.head);
  read.default_branch = string_or_empty(payload, "/repository/default_branch");
  if (facts.event == "issue_comment" && facts.action == "created")
    read.new_comment = name_at(payload, "/comment/id");
  // Gitea calls a review's text its content.
  for (const char* text : {"/comment/body", "/review/body", "/review/content"})
    if (!read.text) read.text = payload.string_at(text);
  return read;
}

std::optional<std::string> guess_github_event(const json_view& payload) {
  const auto has = [&payload](std::string_view pointer) {
    const auto found = payload.at(pointer);
    return found && found->kind() != json_kind::null;
  };
  if (has("/zen")) return "ping";
  if (has("/issue")) return has("/comment") ? "issue_comment" : "issues";
  if (has("/pull_request") && has("/comment")) return "pull_request_review_comment";
  if (has("/pull_request")) return has("/review") ? "pull_request_review" : "pull_request";
  if (has("/ref") && has("/after")) return "push";
  return std::nullopt;
}

std::vector<std::string_view> github_coalescing_events() {
  std::vector<std::string_view> starts{"pull_request", "issue", "push", "status", "merge_group"};
  starts.insert(starts.end(), github_runs.begin(), github_runs.end());
  return starts;
}

}  // namespace headway::http
