// Bitbucket Data Center. Its `pr:comment:added` is our event `pr` with the action `comment.added`.
#include "http/forges/provider.hpp"

#include <algorithm>

#include "http/forges/payload_facts.hpp"
#include "http/forges/signatures.hpp"
#include "http/wire/message.hpp"

namespace headway::http {
namespace {

constexpr hex_signature data_center_signature{"X-Hub-Signature", "sha256="};
constexpr std::string_view data_center_ping = "diagnostics:ping";

/// The button "Test connection" may send no signature. Its body is a few bytes, and nothing is stored.
result<void> verify_data_center(std::span<const std::string> secrets, const envelope& arrived) {
  constexpr std::size_t max_ping_size = 64;
  const bool pings = find_header(arrived.headers, "X-Event-Key") == data_center_ping &&
                     arrived.bytes.size() <= max_ping_size;
  if (pings && !find_header(arrived.headers, data_center_signature.header)) return {};
  return data_center_signature.verify(secrets, arrived);
}

/// Its records have milliseconds since 1970, or ISO text. Without either, the event's own `date` stands.
void read_record_time(parsed_webhook& read, const json_view& payload, std::string_view pointer) {
  const auto milliseconds = number_at(payload, pointer);
  const std::optional<item_version> time =
      milliseconds >= 0
          ? timestamp{*milliseconds / 1000, static_cast<std::int32_t>(*milliseconds % 1000 * 1'000'000)}
          : time_at(payload, pointer);
  if (!time) return;
  read.facts.version = time;
  if (read.facts.lacks == needed_fact::time) read.facts.lacks.reset();
}

std::string http_clone_url(const json_view& payload, const std::string& repository) {
  for (const json_view& link : payload.elements_at(repository + "/links/clone"))
    if (string_or_empty(link, "/name").starts_with("http")) return string_or_empty(link, "/href");
  return "";
}

/// The user whose personal project has the repository, or else the project.
std::string data_center_owner(const json_view& holder, const std::string& repository) {
  const std::string key = string_or_empty(holder, repository + "/project/key");
  if (key.starts_with('~'))
    return holder.string_at(repository + "/project/owner/name").value_or(key.substr(1));
  return key.empty() ? "" : "project:" + key;
}

void read_data_center_pull(parsed_webhook& read, const json_view& pull, const json_view& payload) {
  item_facts& facts = read.facts;
  about_number(read, number_at(pull, "/id"));
  // Neither a deletion nor a comment need touch the pull request's own time.
  if (facts.action.starts_with("comment."))
    read_record_time(read, payload,
                     facts.action == "comment.added" ? "/comment/createdDate" : "/comment/updatedDate");
  else if (facts.action != "deleted")
    read_record_time(read, pull, "/updatedDate");
  // That one has whole seconds, and a push in the same second came before it.
  if (auto* time =
          facts.action == "deleted" && facts.version ? std::get_if<timestamp>(&*facts.version) : nullptr)
    time->nanos = 999'999'999;
  facts.head = string_or_empty(pull, "/fromRef/latestCommit");
  facts.ref = string_or_empty(pull, "/fromRef/displayId");
  facts.base = string_or_empty(pull, "/toRef/displayId");
  facts.draft = pull.boolean_at("/draft") == true;
  facts.base_before = string_or_empty(payload, "/previousTarget/displayId");
  if (facts.base_before == facts.base) facts.base_before.clear();
  facts.closed = pull.string_at("/state") == "MERGED" || pull.string_at("/state") == "DECLINED";
  const std::string source = "/fromRef/repository";
  set_origin(read,
             is_null(pull, source) ? true : differ(name_at(pull, source + "/id"), read.facts.repository_id),
             {data_center_owner(pull, source)});
  facts.push = facts.action == "from_ref_updated";
  if (facts.push) facts.before = string_or_empty(payload, "/previousFromHash");
  if (std::string fork = http_clone_url(pull, "/fromRef/repository"); !fork.empty())
    facts.clone_url = std::move(fork);
  read.marks_ready =
      facts.action == "modified" && !facts.draft && payload.boolean_at("/previousDraft") == true;
  set_role(read, facts.push || facts.action == "opened",
           facts.action == "merged" || facts.action == "declined" || facts.action == "deleted");
}

result<parsed_webhook> read_data_center(const source&, const header_list& headers, const json_view& payload) {
  auto key = required_header(headers, "X-Event-Key");
  if (!key) return std::unexpected{key.error()};
  parsed_webhook read{.ping = *key == data_center_ping};
  const auto id = required_header(headers, "X-Request-Id");
  if (!id && !read.ping) return std::unexpected{id.error()};

  item_facts& facts = read.facts;
  std::ranges::replace(*key, ':', '.');
  facts.delivery_id = id.value_or("");
  facts.event = key->substr(0, key->find('.'));
  facts.action = key->substr(std::min(facts.event.size() + 1, key->size()));
  facts.sender = first_string(payload, {"/actor/name", "/actor/slug"});
  const auto pull = payload.at("/pullRequest");
  const std::string repository = pull ? "/pullRequest/toRef/repository" : "/repository";
  facts.repository = joined_name(payload, repository + "/project/key", repository + "/slug");
  facts.clone_url = http_clone_url(payload, repository);
  read.facts.repository_id = name_at(payload, repository + "/id");
  read.owners = {data_center_owner(payload, repository)};
  facts.is_public = payload.boolean_at(repository + "/public") == true ||
                    payload.boolean_at(repository + "/project/public") == true;
  if (payload.at("/comment") || (facts.action.starts_with("reviewer.") && facts.action != "reviewer.updated"))
    facts.commenter = {payload.string_at("/comment/author/name").value_or(facts.sender)};
  read_time(read, payload, {"/date"});
  if (pull) read_data_center_pull(read, *pull, payload);
  if (*key == "repo.refs_changed") {
    std::vector<ref_change> changes;
    for (const json_view& each : payload.elements_at("/changes"))
      changes.push_back({first_string(each, {"/refId", "/ref/id"}), string_or_empty(each, "/fromHash"),
                         string_or_empty(each, "/toHash")});
    about_refs(read, std::move(changes));
  }
  return read;
}

event_details read_data_center_details(const item_facts& facts, const json_view& payload) {
  return {.title = string_or_empty(payload, "/pullRequest/title"),
          .text = payload.string_at("/comment/text"),
          .message = payload.string_at("/toCommit/id") == facts.head
                         ? string_or_empty(payload, "/toCommit/message")
                         : message_of(payload, facts.head),
          .bot = payload.string_at("/actor/type") == "SERVICE",
          .merged = facts.action == "merged" || payload.string_at("/pullRequest/state") == "MERGED"};
}

header_list label_data_center(std::string_view event, const std::string& delivery_id) {
  std::string key{event};
  std::ranges::replace(key, '.', ':');
  return {{"X-Event-Key", key}, {"X-Request-Id", delivery_id}};
}

}  // namespace

provider bitbucket_dc_provider() {
  return {.name = "bitbucket-dc",
          .kept_headers = {"x-event-key", "x-request-id", "x-hub-"},
          .known_events = {{"pr",
                            {"comment.added", "declined", "deleted", "from_ref_updated", "merged", "modified",
                             "opened", "to_ref_updated"}},
                           {"repo", {"refs_changed"}}},
          .coalescing_events = {"pr", "repo.refs_changed"},
          .looks_like =
              [](const header_list& headers) {
                return find_header(headers, "X-Event-Key") && !find_header(headers, "X-Request-UUID");
              },
          .verify = verify_data_center,
          .read = read_data_center,
          .read_details = read_data_center_details,
          .facts_not_given = {fact::labels},
          .guess_event = [](const json_view& payload) { return payload.string_at("/eventKey"); },
          .label = label_data_center,
          .sign =
              [](auto secrets, const envelope& leaving) {
                return header_list{data_center_signature.sign(secrets.front(), leaving.bytes)};
              }};
}

}  // namespace headway::http
