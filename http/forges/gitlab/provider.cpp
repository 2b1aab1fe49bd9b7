#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

#include "http/forges/payload_facts.hpp"
#include "http/forges/signatures.hpp"
#include "http/wire/crypto.hpp"
#include "http/wire/message.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// GitLab signs with a signing token, and sends a secret token in the clear. A hook may have both.
bool is_signing_token(const std::string& secret) {
  return secret.starts_with(standard_webhooks::secret_prefix);
}

result<void> verify_gitlab(std::span<const std::string> secrets, const envelope& arrived) {
  const auto token = find_header(arrived.headers, "X-Gitlab-Token");
  if (token && std::ranges::any_of(secrets, [&](const auto& secret) { return same_secret(*token, secret); }))
    return {};
  if (find_header(arrived.headers, "webhook-signature")) return standard_webhooks::verify(secrets, arrived);
  return unproven("X-Gitlab-Token", token.has_value());
}

void read_merge_request(parsed_webhook& read, const json_view& attributes) {
  item_facts& facts = read.facts;
  facts.head = string_or_empty(attributes, "/last_commit/id");
  facts.before = string_or_empty(attributes, "/oldrev");
  facts.reopens = facts.action == "reopen";
  read.draft = attributes.boolean_at("/draft") == true || attributes.boolean_at("/work_in_progress") == true;
  // A change of title or labels is an update too.
  read.may_cover = facts.action != "update" || !facts.before.empty();
  if (facts.action == "open" || facts.action == "update" || facts.reopens)
    facts.role = item_role::replaceable;
  if (facts.action == "close" || facts.action == "merge") facts.role = item_role::closing;
}

result<parsed_webhook> read_gitlab(const source&, const header_list& headers, const json_view& payload) {
  auto hook = required_header(headers, "X-Gitlab-Event");
  if (!hook) return std::unexpected{hook.error()};
  std::string kind = lower_case(hook->substr(0, hook->rfind(" Hook")));
  std::ranges::replace(kind, ' ', '_');

  // X-Gitlab-Event-UUID would not do for an id: hooks that set each other off share it.
  parsed_webhook read{.facts = {.delivery_id = optional_header(headers, "Idempotency-Key"),
                                .event = payload.string_at("/object_kind").value_or(kind),
                                .repository = string_or_empty(payload, "/project/path_with_namespace")}};
  item_facts& facts = read.facts;
  if (facts.delivery_id.empty()) facts.delivery_id = optional_header(headers, "webhook-id");
  if (facts.event == "push" || facts.event == "tag_push")
    about_ref(read, string_or_empty(payload, "/ref"), string_or_empty(payload, "/before"),
              string_or_empty(payload, "/after"));

  const auto attributes = payload.at("/object_attributes");
  if (!attributes) return read;
  facts.action = string_or_empty(*attributes, "/action");
  facts.version = time_at(*attributes, "/updated_at");
  if (facts.event == "note")
    about_number(read,
                 payload.integer_at(payload.at("/merge_request/iid") ? "/merge_request/iid" : "/issue/iid"));
  if (facts.event == "merge_request" || facts.event == "issue")
    about_number(read, attributes->integer_at("/iid"));
  if (facts.event == "merge_request") read_merge_request(read, *attributes);
  return read;
}

/// `merge_request` is sent as `Merge Request Hook`.
header_list label_gitlab(std::string_view event, const std::string& delivery_id) {
  std::string hook;
  for (const char c : event) {
    const bool initial = hook.empty() || hook.back() == ' ';
    const char letter = initial ? static_cast<char>(std::toupper(static_cast<unsigned char>(c))) : c;
    hook += c == '_' ? ' ' : letter;
  }
  if (!hook.ends_with(" Hook")) hook += " Hook";
  return {{"X-Gitlab-Event", hook}, {"Idempotency-Key", delivery_id}, {"webhook-id", delivery_id}};
}

header_list sign_gitlab(std::span<const std::string> secrets, const envelope& leaving) {
  std::vector<std::string> signing;
  std::ranges::copy_if(secrets, std::back_inserter(signing), is_signing_token);
  const bool signs = !signing.empty() && find_header(leaving.headers, "webhook-id");
  header_list proof = signs ? standard_webhooks::sign(signing, leaving) : header_list{};
  if (const auto token = std::ranges::find_if_not(secrets, is_signing_token); token != secrets.end())
    proof.emplace_back("X-Gitlab-Token", *token);
  else if (!signs)
    proof.emplace_back("X-Gitlab-Token", secrets.front());
  return proof;
}

}  // namespace

provider gitlab_provider() {
  return {
      .name = "gitlab",
      .kept_headers = {"x-gitlab-event", "x-gitlab-event-uuid", "x-gitlab-webhook-uuid", "x-gitlab-instance",
                       "idempotency-key", "webhook-id"},
      .known_events = {{"merge_request", {"close", "merge", "open", "reopen", "update"}}, {"note"}, {"push"}},
      .verify = verify_gitlab,
      .read = read_gitlab,
      .guess_event = [](const json_view& payload) { return payload.string_at("/object_kind"); },
      .label = label_gitlab,
      .sign = sign_gitlab,
      .signs_again = true};
}

}  // namespace headway::http
