#include "http/webhooks/receive.hpp"

#include <algorithm>
#include <utility>

#include "http/forges/provider.hpp"
#include "http/json/payload.hpp"
#include "http/wire/crypto.hpp"
#include "store/base/text.hpp"
#include "store/format/body.hpp"

namespace headway::http {
namespace {

/// The start of an over-long name, then a digest of all of it.
std::string within(std::size_t limit, std::string name) {
  if (name.size() <= limit) return name;
  const std::string digest = '~' + to_hex(sha256(name));
  return start_of(name, limit - digest.size()) + digest;
}

/// curl calls whatever it posts a form, so JSON under that name is still JSON.
bool is_form(const request& message) {
  const std::string type = lower_case(find_header(message.headers, "Content-Type").value_or(""));
  const std::string_view text = without_bom(message.body);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return type.starts_with("application/x-www-form-urlencoded") && first != std::string::npos &&
         text[first] != '{' && text[first] != '[';
}

bool lists(const event_list& events, const item_facts& facts) {
  return std::ranges::any_of(events, [&facts](const std::string& name) {
    return name == facts.event || name == facts.event + '.' + facts.action;
  });
}

item_role role_of(const source& from, const parsed_webhook& read) {
  if (read.subject.empty()) return item_role::plain;
  if (lists(from.barriers, read.facts)) return item_role::barrier;
  if (read.facts.role == item_role::closing) return item_role::closing;
  const bool listed =
      from.replaceable ? lists(*from.replaceable, read.facts) : read.facts.role == item_role::replaceable;
  const bool idle_draft = read.draft && from.drafts == draft_role::plain;
  return listed && read.may_cover && !idle_draft ? item_role::replaceable : item_role::plain;
}

const lane_name& lane_of(const source& from, const item_facts& facts) {
  for (const event_route& route : from.routes)
    if (lists(route.events, facts)) return route.lane;
  return from.lane;
}

header_list headers_to_keep(const provider& sender, const header_list& headers) {
  header_list kept;
  for (const auto& header : headers) {
    const std::string name = lower_case(header.first);
    const auto names_it = [&name](std::string_view wanted) {
      return wanted.ends_with('-') ? name.starts_with(wanted) : name == wanted;
    };
    if (name == "content-type" || name == "user-agent" || std::ranges::any_of(sender.kept_headers, names_it))
      kept.push_back(header);
  }
  return kept;
}

}  // namespace

result<delivery> receive(const source& from, const request& message, bool open, time_point now) {
  const provider& sender = provider_named(from.provider);
  const bool form = is_form(message);
  std::optional<std::string> inner;
  if (form && sender.signs_inside_form) inner = form_payload(message.body);
  if (!open) {
    const auto proven = sender.verify(from.secrets, {message.headers, inner ? *inner : message.body, now});
    if (!proven) return std::unexpected{proven.error()};
  }

  if (form && !inner) inner = form_payload(message.body);
  if (form && !inner) return refuse(refusal_code::invalid_json, "the form has no field named payload");
  const auto payload = json_view::parse(form ? *inner : message.body);
  if (!payload) return std::unexpected{payload.error()};
  auto read = sender.read(from, message.headers, *payload);
  if (!read) return std::unexpected{read.error()};

  const item_role role = role_of(from, *read);
  delivery taken{.facts = std::move(read->facts), .reopens_completed = sender.resends_only_when_asked};
  taken.facts.role = role;
  taken.facts.source = from.name;
  taken.facts.delivery_id = within(max_name_size, std::move(taken.facts.delivery_id));
  taken.ignored = read->ping || lists(from.ignore, taken.facts);
  if (taken.ignored) return taken;

  taken.lane = lane_of(from, taken.facts);
  if (!read->subject.empty())
    taken.key = lineage_key{within(max_lineage_key_size, from.name + ':' + read->subject)};
  taken.body = pack_body(message.body, form ? body_format::form : body_format::json,
                         headers_to_keep(sender, message.headers));
  return taken;
}

}  // namespace headway::http
