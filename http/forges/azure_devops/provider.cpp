// Azure DevOps service hooks. The payload names the event and the delivery, and no header does.
#include "http/forges/provider.hpp"

#include <algorithm>

#include "http/base/crypto.hpp"
#include "http/forges/payload_facts.hpp"
#include "http/forges/signatures.hpp"
#include "http/wire/message.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::string_view azure_pull_event = "git.pullrequest";
constexpr std::string_view azure_comment_event = "ms.vss-code.git-pullrequest-comment-event";
constexpr std::string_view azure_comment_change = "ms.vss-code.git-pullrequest-comment-change";

/// The user's name, a colon and the password.
std::optional<std::string> basic_credentials(const header_list& headers) {
  constexpr std::string_view scheme = "basic ";
  const std::string_view given = find_header(headers, "Authorization").value_or("");
  return lower_case(given.substr(0, scheme.size())) == scheme ? from_base64(given.substr(scheme.size()))
                                                              : std::nullopt;
}

/// It signs nothing. The secret is the password, and any user's name will do.
result<void> verify_azure(std::span<const std::string> secrets, const envelope& arrived) {
  const auto given = basic_credentials(arrived.headers);
  const auto is_password = [&](const std::string& secret) {
    return same_secret(given->substr(given->find(':') + 1), secret);
  };
  if (given && given->contains(':') && std::ranges::any_of(secrets, is_password)) return {};
  return unproven("the password of Basic authentication", given.has_value());
}

std::string azure_branch(const json_view& pull, std::string_view pointer) {
  constexpr std::string_view prefix = "refs/heads/";
  const std::string ref = string_or_empty(pull, pointer);
  return ref.starts_with(prefix) ? ref.substr(prefix.size()) : ref;
}

/// The pull request that an event or its comment is about.
std::optional<json_view> azure_pull(const json_view& payload) {
  if (payload.at("/resource/pullRequest")) return payload.at("/resource/pullRequest");
  return string_or_empty(payload, "/eventType").starts_with(azure_pull_event) ? payload.at("/resource")
                                                                              : std::nullopt;
}

/// Only the message for people tells a vote from a push. Bots pass over those, so one must not cover a push.
bool is_about_reviewers(const json_view& payload) {
  const std::string text = string_or_empty(payload, "/message/text");
  const std::string_view before_title =
      std::string_view{text}.substr(0, text.find('(', text.find("pull request")));
  return std::ranges::any_of(std::array{"the reviewer list", " approved ", "waiting for the author",
                                        " rejected pull request", " voted on "},
                             [&](const char* words) { return before_title.contains(words); });
}

/// Azure has one event for a new, an edited and a deleted comment. Only a new one keeps that name, so that
/// what acts on a command does not act on it again.
void read_azure_comment(item_facts& facts, const json_view& payload) {
  const auto time = [&](const std::string& name) {
    return payload.string_at("/resource/comment/" + name).and_then(parse_time).transform(to_time_point);
  };
  const auto published = time("publishedDate");
  const bool edited = (published && time("lastContentUpdatedDate") >= *published + std::chrono::seconds{1}) ||
                      string_or_empty(payload, "/message/text").ends_with("edited a pull request comment");
  facts.commenter = {string_or_empty(payload, "/resource/comment/author/uniqueName")};
  facts.action = edited ? "edited" : "created";
  if (payload.boolean_at("/resource/comment/isDeleted") == true) facts.action = "deleted";
  if (facts.action != "created") facts.event = azure_comment_change;
}

/// The button "Test" sends a fixed sample, about one of Microsoft's made-up companies.
bool is_azure_sample(const json_view& about) {
  const std::string address = first_string(about, {"/repository/url", "/repository/remoteUrl"});
  return address.starts_with("https://fabrikam.visualstudio.com/") ||
         address.starts_with("https://fabrikam-fiber-inc.visualstudio.com/") ||
         about.string_at("/repository/id") == "4bc14d40-c903-45e2-872e-0462c7748079" ||
         about.string_at("/repository/id") == "278d5cd2-584d-4b63-824a-2ba458937249";
}

/// A repository belongs to a project, and to no user.
std::string azure_owner(const json_view& holder, const std::string& repository) {
  const std::string project = string_or_empty(holder, repository + "/project/name");
  return project.empty() ? "" : "project:" + project;
}

void read_azure_pull(parsed_webhook& read, const json_view& pull, bool about_reviewers) {
  item_facts& facts = read.facts;
  about_number(read, number_at(pull, "/pullRequestId"));
  facts.head = string_or_empty(pull, "/lastMergeSourceCommit/commitId");
  facts.ref = azure_branch(pull, "/sourceRefName");
  facts.base = azure_branch(pull, "/targetRefName");
  facts.draft = pull.boolean_at("/isDraft") == true;
  if (auto fork = pull.string_at("/forkSource/repository/remoteUrl")) facts.clone_url = std::move(*fork);
  set_origin(read, pull.at("/forkSource") && !is_null(pull, "/forkSource"),
             {azure_owner(pull, "/forkSource/repository")});
  const std::string status = string_or_empty(pull, "/status");
  facts.closed = status == "completed" || status == "abandoned";
  if (facts.event != azure_pull_event) return;
  // An update does not say what it is: a push, a vote or a close. `merged` is only a trial merge.
  read.may_cover = !about_reviewers;
  facts.push = facts.action == "updated" && !facts.closed && read.may_cover;
  set_role(read, facts.push || facts.action == "created", facts.action == "updated" && facts.closed);
}

result<parsed_webhook> read_azure(const source&, const header_list&, const json_view& payload) {
  parsed_webhook read{
      .facts = {.delivery_id = name_at(payload, "/id"), .event = string_or_empty(payload, "/eventType")}};
  item_facts& facts = read.facts;
  if (facts.event.starts_with(std::string{azure_pull_event} + '.')) {
    facts.action = facts.event.substr(azure_pull_event.size() + 1);
    facts.event = azure_pull_event;
  }
  const auto pull = azure_pull(payload);
  const json_view about = pull.value_or(payload.at("/resource").value_or(payload));
  facts.repository = joined_name(about, "/repository/project/name", "/repository/name");
  facts.clone_url = string_or_empty(about, "/repository/remoteUrl");
  read.facts.repository_id = string_or_empty(about, "/repository/id");
  read.owners = {azure_owner(about, "/repository")};
  facts.is_public = about.string_at("/repository/project/visibility") == "public";
  // An update does not say who made it, so the pull request's author stands in.
  facts.sender = first_string(payload, {"/resource/comment/author/uniqueName",
                                        "/resource/pushedBy/uniqueName", "/resource/createdBy/uniqueName"});
  read_time(read, payload, {"/createdDate"});
  if (pull) read_azure_pull(read, *pull, facts.action == "updated" && is_about_reviewers(payload));
  if (facts.event == azure_comment_event) read_azure_comment(facts, payload);
  read.ping = is_azure_sample(about);
  if (facts.event == "git.push") {
    std::vector<ref_change> changes;
    for (const json_view& each : about.elements_at("/refUpdates"))
      changes.push_back({string_or_empty(each, "/name"), string_or_empty(each, "/oldObjectId"),
                         string_or_empty(each, "/newObjectId")});
    about_refs(read, std::move(changes));
    read_time(read, about, {"/date"});
  }
  return read;
}

event_details read_azure_details(const item_facts& facts, const json_view& payload) {
  const json_view pull = azure_pull(payload).value_or(payload);
  event_details read{.title = string_or_empty(pull, "/title"),
                     .text = payload.string_at("/resource/comment/content"),
                     .labels = strings_in(pull, "/labels", "/name"),
                     .merged = pull.string_at("/status") == "completed"};
  for (const json_view& commit : payload.elements_at("/resource/commits"))
    if (commit.string_at("/commitId") == facts.head) read.message = string_or_empty(commit, "/comment");
  return read;
}

}  // namespace

provider azure_devops_provider() {
  return {.name = "azure-devops",
          .kept_headers = {"request-id", "x-vss-activityid", "x-vss-subscriptionid"},
          .known_events = {{azure_pull_event, {"created", "merged", "updated"}},
                           {"git.push"},
                           {azure_comment_event, {"created"}},
                           {azure_comment_change, {"deleted", "edited"}}},
          .coalescing_events = {azure_pull_event, "git.push", azure_comment_event, azure_comment_change},
          .looks_like =
              [](const header_list& headers) {
                return basic_credentials(headers) ||
                       find_header(headers, "User-Agent").value_or("").starts_with("VSServices");
              },
          .verify = verify_azure,
          .read = read_azure,
          .read_details = read_azure_details,
          .facts_not_given = {fact::bot},
          .guess_event = [](const json_view& payload) { return payload.string_at("/eventType"); },
          .label = [](std::string_view, const std::string& id) { return header_list{{"Request-Id", id}}; },
          .sign =
              [](auto secrets, const envelope&) {
                return header_list{{"Authorization", "Basic " + to_base64("headway:" + secrets.front())}};
              },
          .signs_again = true};
}

}  // namespace headway::http
