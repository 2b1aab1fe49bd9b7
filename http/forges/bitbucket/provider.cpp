// Bitbucket Cloud. Its `pullrequest:updated` is our event `pullrequest` with the action `updated`.
#include <algorithm>
#include <utility>

#include "http/forges/payload_facts.hpp"
#include "http/forges/signatures.hpp"

namespace headway::http {
namespace {

constexpr hex_signature bitbucket_signature{"X-Hub-Signature", "sha256="};

void read_bitbucket_push(parsed_webhook& read, const json_view& payload) {
  std::vector<ref_change> changes;
  for (const json_view& change : payload.elements_at("/push/changes")) {
    const auto commit = [&](const std::string& side) {
      return change.at(side + "/target") ? string_or_empty(change, side + "/target/hash") : no_commit;
    };
    const std::string name = first_string(change, {"/new/name", "/old/name"});
    const char* const kind =
        first_string(change, {"/new/type", "/old/type"}) == "branch" ? "refs/heads/" : "refs/tags/";
    changes.push_back({name.empty() ? "" : kind + name, commit("/old"), commit("/new")});
  }
  about_refs(read, std::move(changes));
}

/// Anybody can take a nickname, and so a workspace whose name is somebody's id. Only the id is safe.
std::vector<std::string> bitbucket_owners(const json_view& holder, const std::string& repository) {
  std::vector<std::string> names;
  if (auto user = holder.string_at(repository + "/owner/account_id")) names.push_back(std::move(*user));
  if (const auto name = holder.string_at(repository + "/full_name"))
    names.push_back("workspace:" + name->substr(0, name->find('/')));
  return names;
}

void read_bitbucket_origin(parsed_webhook& read, const json_view& pull) {
  const std::string source = "/source/repository";
  std::optional<bool> in_fork = differ(string_or_empty(pull, source + "/uuid"), read.facts.repository_id);
  if (!in_fork) in_fork = differ(string_or_empty(pull, source + "/full_name"), read.facts.repository);
  const std::vector<std::string> owners = bitbucket_owners(pull, source);
  set_origin(read, is_null(pull, source) ? true : in_fork, {owners.empty() ? "" : owners.front()});
}

void read_bitbucket_pull(parsed_webhook& read, const json_view& pull, const json_view& payload) {
  item_facts& facts = read.facts;
  about_number(read, number_at(pull, "/id"));
  read_time(read, pull, {"/updated_on"});
  read_time(read, payload,
            {facts.action == "comment_created" ? "/comment/created_on" : "/comment/updated_on"});
  facts.head = string_or_empty(pull, "/source/commit/hash");
  facts.ref = string_or_empty(pull, "/source/branch/name");
  facts.base = string_or_empty(pull, "/destination/branch/name");
  facts.draft = pull.boolean_at("/draft") == true;
  read_bitbucket_origin(read, pull);
  const std::string state = string_or_empty(pull, "/state");
  facts.closed = state == "MERGED" || state == "DECLINED" || state == "SUPERSEDED";
  // An update does not say whether it brought a commit. One that did not is found to be a repeat.
  facts.push = facts.action == "updated";
  set_role(read, facts.push || facts.action == "created",
           facts.action == "fulfilled" || facts.action == "rejected");
}

result<parsed_webhook> read_bitbucket(const source&, const header_list& headers, const json_view& payload) {
  const auto key = required_header(headers, "X-Event-Key");
  if (!key) return std::unexpected{key.error()};
  auto id = required_header(headers, "X-Request-UUID");
  if (!id) return std::unexpected{id.error()};

  const std::size_t colon = key->find(':');
  parsed_webhook read{.facts = {.delivery_id = std::move(*id),
                                .event = key->substr(0, colon),
                                .action = colon == std::string::npos ? "" : key->substr(colon + 1),
                                .repository = string_or_empty(payload, "/repository/full_name")}};
  item_facts& facts = read.facts;
  read.facts.repository_id = string_or_empty(payload, "/repository/uuid");
  facts.sender = first_string(payload, {"/actor/nickname", "/actor/username", "/actor/display_name"});
  facts.clone_url = first_string(
      payload, {"/pullrequest/source/repository/links/html/href", "/repository/links/html/href"});
  if (!facts.clone_url.empty()) facts.clone_url += ".git";
  facts.is_public = payload.boolean_at("/repository/is_private") == false;
  read.owners = bitbucket_owners(payload, "/repository");
  if (payload.at("/comment") || payload.at("/approval") || payload.at("/changes_request"))
    facts.commenter = {first_string(payload, {"/comment/user/account_id", "/actor/account_id"})};
  if (*key == "repo:push") read_bitbucket_push(read, payload);
  if (facts.event == "issue") about_issue(read, number_at(payload, "/issue/id"));
  if (const auto pull = payload.at("/pullrequest"); pull && facts.event == "pullrequest")
    read_bitbucket_pull(read, *pull, payload);
  if (const auto status = payload.at("/commit_status")) {
    facts.head = string_or_empty(*status, "/commit/hash");
    about_run(read, facts.head.empty() ? "" : facts.head + '/' + string_or_empty(*status, "/key"),
              status->string_at("/state") == "INPROGRESS" ? run_stage::running : run_stage::ended);
    read_time(read, *status, {"/updated_on"});
  }
  return read;
}

event_details read_bitbucket_details(const item_facts& facts, const json_view& payload) {
  event_details read{
      .title = first_string(payload, {"/pullrequest/title", "/issue/title"}),
      .text = payload.string_at("/comment/content/raw"),
      .bot = payload.string_at("/actor/type") == "app_user",
      .merged = facts.action == "fulfilled" || payload.string_at("/pullrequest/state") == "MERGED"};
  for (const json_view& change : payload.elements_at("/push/changes"))
    if (change.string_at("/new/target/hash") == facts.head)
      read.message = string_or_empty(change, "/new/target/message");
  return read;
}

std::optional<std::string> guess_bitbucket_event(const json_view& payload) {
  if (payload.at("/push")) return "repo:push";
  if (!payload.at("/pullrequest")) return std::nullopt;
  if (payload.at("/comment")) return "pullrequest:comment_created";
  const std::string state = string_or_empty(payload, "/pullrequest/state");
  if (state == "MERGED") return "pullrequest:fulfilled";
  return state == "DECLINED" ? "pullrequest:rejected" : "pullrequest:updated";
}

header_list label_bitbucket(std::string_view event, const std::string& delivery_id) {
  std::string key{event};
  std::ranges::replace(key, '.', ':');
  return {{"X-Event-Key", key}, {"X-Request-UUID", delivery_id}};
}

header_list sign_bitbucket(std::span<const std::string> secrets, const envelope& leaving) {
  return {bitbucket_signature.sign(secrets.front(), leaving.bytes)};
}

}  // namespace

provider bitbucket_provider() {
  return {
      .name = "bitbucket",
      .kept_headers = {"x-event-", "x-request-uuid", "x-hook-uuid", "x-attempt-number", "x-hub-"},
      .known_events = {{"pullrequest", {"comment_created", "created", "fulfilled", "rejected", "updated"}},
                       {"repo", {"push"}}},
      .coalescing_events = {"pullrequest", "issue", "repo.push", "repo.commit_status"},
      .looks_like =
          [](const header_list& headers) {
            return find_header(headers, "X-Event-Key") && find_header(headers, "X-Request-UUID");
          },
      .verify = [](auto secrets,
                   const auto& arrived) { return bitbucket_signature.verify(secrets, arrived); },
      .read = read_bitbucket,
      .read_details = read_bitbucket_details,
      .facts_not_given = {fact::labels},
      .guess_event = guess_bitbucket_event,
      .label = label_bitbucket,
      .sign = sign_bitbucket};
}

}  // namespace headway::http
