// Gitea, and Forgejo, which sends the same headers under both names.
#include <utility>

#include "http/forges/forge_feed.hpp"
#include "http/forges/forge_guide.hpp"
#include "http/forges/gitea/api.hpp"
#include "http/forges/github/payloads.hpp"
#include "http/forges/signatures.hpp"
#include "http/wire/message.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// The name of a header, such as `Event`, in this request.
std::string gitea_header(const header_list& headers, const std::string& name) {
  return (find_header(headers, "X-Forgejo-" + name) ? "X-Forgejo-" : "X-Gitea-") + name;
}

result<void> verify_gitea(std::span<const std::string> secrets, const envelope& arrived) {
  return hex_signature{gitea_header(arrived.headers, "Signature"), ""}.verify(secrets, arrived);
}

/// A draft is a pull request whose title begins in one of these ways, unless the instance has others.
bool ends_gitea_draft(const json_view& payload) {
  const auto is_draft = [&payload](std::string_view pointer) {
    const std::string title = lower_case(string_or_empty(payload, pointer));
    return title.starts_with("wip:") || title.starts_with("[wip]");
  };
  return is_draft("/changes/title/from") && !is_draft("/pull_request/title");
}

/// Gitea gives a pull request's own ref where its branch has been deleted, and then has that as a label. It
/// does so too where there never was one: any reader can make a pull request by a push to `refs/for/`.
void read_pull_without_branch(parsed_webhook& read, const json_view& pull) {
  const std::string label = string_or_empty(pull, "/head/label");
  if (!label.empty() && pull.string_at("/state") == "closed")
    read.facts.ref = label;
  else if (read.facts.origin != head_origin::fork)
    set_origin(read, true, {string_or_empty(pull, "/user/login")});
}

result<parsed_webhook> read_gitea(const source&, const header_list& headers, const json_view& payload) {
  auto event = required_header(headers, gitea_header(headers, "Event"));
  if (!event) return std::unexpected{event.error()};
  auto id = required_header(headers, gitea_header(headers, "Delivery"));
  if (!id) return std::unexpected{id.error()};

  parsed_webhook read = read_github_shape(std::move(*event), payload, "synchronized");
  item_facts& facts = read.facts;
  facts.delivery_id = std::move(*id);
  facts.time_lags = facts.push && !facts.on_branch;
  read.marks_ready = facts.event == "pull_request" && facts.action == "edited" && ends_gitea_draft(payload);
  if (const auto pull = payload.at("/pull_request"); pull && facts.ref.starts_with("refs/pull/"))
    read_pull_without_branch(read, *pull);
  // A deleted branch sends only this, with the short name and no commit.
  if (facts.event == "delete" && payload.string_at("/ref_type") == "branch") {
    const std::string name = string_or_empty(payload, "/ref");
    about_ref(read, name.starts_with("refs/heads/") ? name : "refs/heads/" + name, "", no_commit);
    facts.work = "push";
  }
  return read;
}

/// The event's type is finer than the event, as `pull_request_sync` is, and either may be given.
header_list label_gitea(std::string_view type, const std::string& delivery_id) {
  std::string event{type};
  if (type == "pull_request_sync") event = "pull_request";
  if (type == "pull_request_comment") event = "issue_comment";
  return {{"X-Gitea-Event", event},
          {"X-Gitea-Event-Type", std::string{type}},
          {"X-Gitea-Delivery", delivery_id},
          {"X-GitHub-Event", event},
          {"X-GitHub-Delivery", delivery_id}};
}

std::optional<std::string> guess_gitea_event(const json_view& payload) {
  if (payload.string_at("/action") == "synchronized") return "pull_request_sync";
  if (payload.boolean_at("/is_pull") == true) return "pull_request_comment";
  return guess_github_event(payload);
}

header_list sign_gitea(std::span<const std::string> secrets, const envelope& leaving) {
  const auto signature = hex_signature{"X-Gitea-Signature", ""}.sign(secrets.front(), leaving.bytes);
  header_list proof{signature, {"X-Hub-Signature-256", "sha256=" + signature.second}};
  for (const std::string name : {"X-Forgejo-", "X-Gogs-"})
    if (find_header(leaving.headers, name + "Event"))
      proof.emplace_back(name + "Signature", signature.second);
  return proof;
}

}  // namespace

provider gitea_provider() {
  return {.name = "gitea",
          .resends_under_new_id = true,
          .signs_inside_form = true,
          .kept_headers = {"x-gitea-", "x-forgejo-", "x-gogs-", "x-github-", "x-hub-"},
          .known_events = {{"pull_request", {"closed", "edited", "opened", "reopened", "synchronized"}},
                           {"issue_comment", {"created", "deleted", "edited"}},
                           {"push"}},
          .coalescing_events = github_coalescing_events(),
          .other_names = {{"pull_request_sync", "pull_request.synchronized"},
                          {"pull_request_label", "pull_request.label_updated"},
                          {"pull_request_assign", "pull_request.assigned"},
                          {"pull_request_milestone", "pull_request.milestoned"},
                          {"pull_request_review_request", "pull_request.review_requested"},
                          {"pull_request_review_approved", "pull_request_approved"},
                          {"pull_request_review_rejected", "pull_request_rejected"},
                          {"pull_request_review_comment", "pull_request_comment"},
                          {"issue_label", "issues.label_updated"},
                          {"issue_assign", "issues.assigned"},
                          {"issue_milestone", "issues.milestoned"}},
          .looks_like =
              [](const header_list& headers) {
                return find_header(headers, gitea_header(headers, "Event")).has_value();
              },
          .verify = verify_gitea,
          .read = read_gitea,
          .read_details = read_github_details,
          .facts_not_given = {fact::bot},
          .guess_event = guess_gitea_event,
          .label = label_gitea,
          .sign = sign_gitea,
          .api = api_offer{.connect = connect_to_gitea,
                           .pull_event = "pull_request",
                           .times_lag = true,
                           .feed = &gitea_feed(),
                           .guide = &gitea_guide()}};
}

}  // namespace headway::http
