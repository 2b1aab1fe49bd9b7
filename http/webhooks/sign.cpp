#include "http/webhooks/sign.hpp"

#include <utility>

#include "http/base/crypto.hpp"
#include "http/forges/provider.hpp"
#include "http/json/payload.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// They replace all that the headers have.
void add_signatures(header_list& headers, const source& by, std::string_view bytes, time_point now) {
  if (by.secrets.empty()) return;
  const header_list fresh = provider_named(by.provider).sign(by.secrets, {headers, bytes, now});
  std::erase_if(headers, [&fresh](const auto& header) {
    return find_header(fresh, header.first) || lower_case(header.first).contains("-signature");
  });
  headers.insert(headers.end(), fresh.begin(), fresh.end());
}

std::string signed_part(const provider& sender, const body& stored) {
  return sender.signs_inside_form && stored.format == body_format::form
             ? form_payload(stored.bytes).value_or("")
             : stored.bytes;
}

}  // namespace

result<request> signed_request(const source& to, webhook hook, time_point now) {
  const provider& sender = provider_named(to.provider);
  if (hook.event.empty()) {
    const auto payload = json_view::parse(hook.payload);
    if (!payload) return std::unexpected{payload.error()};
    const auto guess = sender.guess_event(*payload);
    if (!guess) return refuse(refusal_code::missing_header, "the payload does not show which event it is of");
    hook.event = *guess;
  }
  if (hook.delivery_id.empty()) hook.delivery_id = uuid_of(random_hex(16));

  const bool form = hook.format == body_format::form;
  request message{.method = "POST",
                  .target = "/hooks/" + to.name,
                  .headers = sender.label(hook.event, hook.delivery_id),
                  .body = form ? as_form(hook.payload) : hook.payload};
  std::ranges::move(hook.headers, std::back_inserter(message.headers));
  message.headers.emplace_back("Content-Type",
                               form ? "application/x-www-form-urlencoded" : "application/json");
  add_signatures(message.headers, to, sender.signs_inside_form ? hook.payload : message.body, now);
  return message;
}

header_list signed_afresh(const source& by, const body& stored, time_point now) {
  header_list headers = stored.headers;
  add_signatures(headers, by, signed_part(provider_named(by.provider), stored), now);
  return headers;
}

header_list forwarding_headers(const source& from, const body& stored, time_point now, bool verified) {
  const provider& sender = provider_named(from.provider);
  const bool outdated =
      verified && !sender.verify(from.secrets, {stored.headers, signed_part(sender, stored), now});
  return sender.signs_again || outdated ? signed_afresh(from, stored, now) : stored.headers;
}

}  // namespace headway::http
