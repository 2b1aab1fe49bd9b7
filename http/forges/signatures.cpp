#include "http/forges/signatures.hpp"

#include <chrono>
#include <ranges>

#include <fmt/core.h>

#include "http/base/crypto.hpp"
#include "http/wire/message.hpp"
#include "store/base/text.hpp"

namespace headway::http {

std::unexpected<refusal> unproven(std::string_view header, bool present) {
  return refuse(refusal_code::bad_signature,
                present
                    ? fmt::format("{} matches no secret of this source; give both ends the same one", header)
                    : fmt::format("{} is missing; give the sender this source's secret", header));
}

result<void> hex_signature::verify(std::span<const std::string> secrets, const envelope& arrived) const {
  const std::string given = lower_case(find_header(arrived.headers, header).value_or(""));
  if (given.empty()) return unproven(header, false);
  for (const std::string& secret : secrets)
    if (same_secret(given, sign(secret, arrived.bytes).second)) return {};
  return unproven(header, true);
}

header_list::value_type hex_signature::sign(std::string_view secret, std::string_view bytes) const {
  return {std::string{header}, std::string{prefix} + to_hex(hmac_sha256(secret, {bytes}))};
}

namespace standard_webhooks {
namespace {

constexpr std::chrono::seconds tolerance = std::chrono::minutes{5};

std::int64_t seconds_of(time_point time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

std::string signature(std::string_view key, std::string_view time, const envelope& hook) {
  const std::string_view id = find_header(hook.headers, "webhook-id").value_or("");
  return "v1," + to_base64(hmac_sha256(key, {id, ".", time, ".", hook.bytes}));
}

/// Each takes a pass over the body, so a stranger's header may cost only a few.
bool has_v1a(std::string_view given, std::string_view public_key, std::string_view time,
             const envelope& hook) {
  constexpr std::string_view version = "v1a,";
  constexpr int max_tried = 4;
  const std::string message =
      fmt::format("{}.{}.{}", find_header(hook.headers, "webhook-id").value_or(""), time, hook.bytes);
  int tried = 0;
  for (const auto each : std::views::split(given, ' '))
    if (const std::string_view entry{each}; entry.starts_with(version) && ++tried <= max_tried)
      if (is_ed25519_signature(from_base64(entry.substr(version.size())).value_or(""), public_key, message))
        return true;
  return false;
}

result<void> check_time(std::string_view time, time_point now) {
  const auto sent = whole_number(time);
  if (sent && sent >= seconds_of(now - tolerance) && sent <= seconds_of(now + tolerance)) return {};
  return refuse(refusal_code::bad_signature,
                fmt::format("webhook-timestamp is not within {} of the server's {}; check both clocks",
                            format_duration(tolerance), seconds_of(now)));
}

}  // namespace

std::optional<std::string> key_of(std::string_view secret) {
  if (secret.starts_with(secret_prefix)) secret.remove_prefix(secret_prefix.size());
  auto key = from_base64(secret);
  return key && !key->empty() ? key : std::nullopt;
}

std::optional<std::string> public_key_of(std::string_view secret) {
  constexpr std::string_view prefix = "whpk_";
  auto key = secret.starts_with(prefix) ? from_base64(secret.substr(prefix.size())) : std::nullopt;
  return key && key->size() == ed25519_key_size ? key : std::nullopt;
}

result<void> verify(std::span<const std::string> secrets, const envelope& arrived) {
  for (const std::string_view header : {"webhook-signature", "webhook-id", "webhook-timestamp"})
    if (find_header(arrived.headers, header).value_or("").empty()) return unproven(header, false);
  const std::string_view time = *find_header(arrived.headers, "webhook-timestamp");
  const std::string_view given = *find_header(arrived.headers, "webhook-signature");
  for (const std::string& secret : secrets) {
    if (const auto key = public_key_of(secret); key && has_v1a(given, *key, time, arrived))
      return check_time(time, arrived.now);
    const auto key = key_of(secret);
    if (!key) continue;
    const std::string expected = signature(*key, time, arrived);
    for (const auto each : std::views::split(given, ' '))
      if (!each.empty() && same_secret({each.begin(), each.end()}, expected))
        return check_time(time, arrived.now);
  }
  return unproven("webhook-signature", true);
}

header_list sign(std::span<const std::string> secrets, const envelope& leaving) {
  const std::string time = std::to_string(seconds_of(leaving.now));
  std::string all;
  for (const std::string& secret : secrets)
    if (const auto key = key_of(secret)) all += (all.empty() ? "" : " ") + signature(*key, time, leaving);
  return {{"webhook-timestamp", time}, {"webhook-signature", all}};
}

}  // namespace standard_webhooks

}  // namespace headway::http
