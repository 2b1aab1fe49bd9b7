#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

#include "http/base/crypto.hpp"
#include "http/forges/forge_feed.hpp"
#include "http/forges/forge_guide.hpp"
#include "http/forges/gitlab/api.hpp"
#include "http/forges/gitlab/payloads.hpp"
#include "http/forges/signatures.hpp"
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

result<parsed_webhook> read_gitlab(const source&, const header_list& headers, const json_view& payload) {
  auto hook = required_header(headers, "X-Gitlab-Event");
  if (!hook) return std::unexpected{hook.error()};
  std::string kind = lower_case(hook->substr(0, hook->rfind(" Hook")));
  std::ranges::replace(kind, ' ', '_');

  parsed_webhook read = read_gitlab_payload(std::move(kind), payload);
  // X-Gitlab-Event-UUID would not do for an id: hooks that set each other off share it.
  read.facts.delivery_id = optional_header(headers, "Idempotency-Key");
  if (read.facts.delivery_id.empty()) read.facts.delivery_id = optional_header(headers, "webhook-id");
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
      .resends_only_when_asked = true,
      .kept_headers = {"x-gitlab-event", "x-gitlab-event-uuid", "x-gitlab-webhook-uuid", "x-gitlab-instance",
                       "idempotency-key", "webhook-id"},
      .known_events = {{"merge_request", {"close", "merge", "open", "reopen", "update"}}, {"note"}, {"push"}},
      .coalescing_events = {"merge_request", "note", "issue", "push", "pipeline", "build"},
      .looks_like =
          [](const header_list& headers) { return find_header(headers, "X-Gitlab-Event").has_value(); },
      .verify = verify_gitlab,
      .read = read_gitlab,
      .read_details = read_gitlab_details,
      .guess_event =
          [](const json_view& payload) {
            return payload.string_at("/object_kind").or_else([&] {
              return payload.string_at("/event_name");
            });
          },
      .label = label_gitlab,
      .sign = sign_gitlab,
      .signs_again = true,
      .redelivery_window = std::chrono::days{7},
      .api = api_offer{.connect = connect_to_gitlab,
                       .usual_url = "https://gitlab.com/api/v4",
                       .pull_event = "merge_request",
                       .nests_groups = true,
                       .hook_paths = R"(^/(projects|groups)/[\w.%-]+/hooks/\d+$)",
                       .hook_example = "/projects/7/hooks/3 or /groups/5/hooks/4",
                       .feed = &gitlab_feed(),
                       .guide = &gitlab_guide()}};
}

}  // namespace headway::http
