// Bitbucket Cloud. Its `pullrequest:updated` is our event `pullrequest` with the action `updated`.
#include <algorithm>
#include <utility>

#include "http/forges/payload_facts.hpp"
#include "http/forges/signatures.hpp"

namespace headway::http {
namespace {

constexpr hex_signature bitbucket_signature{"X-Hub-Signature", "sha256="};

/// A push of several refs is about no one of them, and stands alone.
void read_bitbucket_push(parsed_webhook& read, const json_view& payload) {
  const auto change = payload.at("/push/changes/0");
  if (!change || payload.at("/push/changes/1")) return;
  const std::string side = change->at("/new/name") ? "/new" : "/old";
  const std::string name = string_or_empty(*change, side + "/name");
  if (name.empty()) return;
  about_ref(read,
            (string_or_empty(*change, side + "/type") == "branch" ? "refs/heads/" : "refs/tags/") + name,
            string_or_empty(*change, "/old/target/hash"), string_or_empty(*change, "/new/target/hash"));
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
  if (*key == "repo:push") read_bitbucket_push(read, payload);
  if (facts.event == "issue") about_number(read, payload.integer_at("/issue/id"));
  if (const auto pull = payload.at("/pullrequest"); pull && facts.event == "pullrequest") {
    about_number(read, pull->integer_at("/id"));
    facts.version = time_at(*pull, "/updated_on");
    facts.head = string_or_empty(*pull, "/source/commit/hash");
    read.draft = pull->boolean_at("/draft") == true;
    // Editing a pull request that is closed starts no work.
    read.may_cover = pull->string_at("/state").value_or("OPEN") == "OPEN";
    // An update does not say whether it brought a commit, so a bot has to treat them all alike.
    if (facts.action == "created" || facts.action == "updated") facts.role = item_role::replaceable;
    if (facts.action == "fulfilled" || facts.action == "rejected") facts.role = item_role::closing;
  }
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
      .verify = [](auto secrets,
                   const auto& arrived) { return bitbucket_signature.verify(secrets, arrived); },
      .read = read_bitbucket,
      .guess_event = guess_bitbucket_event,
      .label = label_bitbucket,
      .sign = sign_bitbucket};
}

}  // namespace headway::http
