// Any sender of Standard Webhooks. The source's settings say where its payloads keep their facts.
#include <utility>

#include "http/base/crypto.hpp"
#include "http/forges/payload_facts.hpp"
#include "http/forges/signatures.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

std::optional<item_version> version_at(const json_view& payload, std::string_view pointer) {
  if (pointer.empty()) return std::nullopt;
  if (const auto number = payload.integer_at(pointer)) return *number;
  return time_at(payload, pointer);
}

result<parsed_webhook> read_standard(const source& from, const header_list& headers,
                                     const json_view& payload) {
  auto id = required_header(headers, "webhook-id");
  if (!id) return std::unexpected{id.error()};
  const fact_pointers& at = from.pointers;
  const auto version = version_at(payload, at.version);
  return parsed_webhook{
      .facts = {.role = version ? item_role::replaceable : item_role::plain,
                .delivery_id = std::move(*id),
                .event = name_at(payload, at.event),
                .version = version,
                .head = name_at(payload, at.head),
                .before = name_at(payload, at.before),
                .lacks = version || at.version.empty() ? std::nullopt : std::optional{needed_fact::time}},
      .subject = name_at(payload, at.key),
      // Without the version that was promised, arrival would decide, and might drop the newest.
      .may_cover = version || at.version.empty()};
}

std::optional<std::string> standard_secret_fault(std::string_view secret) {
  if (standard_webhooks::key_of(secret) || standard_webhooks::public_key_of(secret)) return std::nullopt;
  return "must be whsec_ followed by base64, or whpk_ followed by an ed25519 public key in base64";
}

}  // namespace

provider standard_provider() {
  return {
      .name = "standard",
      .reads_pointers = true,
      .kept_headers = {"webhook-id"},
      .looks_like =
          [](const header_list& headers) {
            return find_header(headers, "webhook-signature") && !find_header(headers, "X-Gitlab-Event");
          },
      .verify = standard_webhooks::verify,
      .read = read_standard,
      .facts_not_given = {fact::repository, fact::owner, fact::branch, fact::base, fact::sender, fact::title,
                          fact::text, fact::message, fact::labels, fact::bot, fact::draft, fact::merged},
      .guess_event = [](const json_view&) { return std::optional{std::string{}}; },  // No header names it.
      .label = [](std::string_view, const std::string& id) { return header_list{{"webhook-id", id}}; },
      .sign = standard_webhooks::sign,
      .signs_again = true,
      .secret_fault = standard_secret_fault,
      .make_secret =
          [] { return std::string{standard_webhooks::secret_prefix} + to_base64(sha256(random_hex(32))); }};
}

}  // namespace headway::http
