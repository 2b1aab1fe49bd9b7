#include "http/webhooks/receive.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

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

/// Gitea's `delete` goes with the pushes, whose work it ends.
bool lists_work(const event_list& events, const item_facts& facts) {
  return facts.work.empty() ? lists(events, facts) : std::ranges::count(events, facts.work) > 0;
}

/// The role that it would have if its payload could be read whole.
item_role wanted_role(const source& from, const parsed_webhook& read) {
  const item_facts& facts = read.facts;
  if (lists(from.barriers, facts)) return item_role::barrier;
  const bool listed =
      from.replaceable ? lists_work(*from.replaceable, facts) : facts.role == item_role::replaceable;
  if (facts.role == item_role::closing)
    return listed || !facts.on_branch ? item_role::closing : item_role::plain;
  if (from.drafts == draft_role::plain && (facts.draft || read.marks_ready))
    return facts.draft ? item_role::plain : item_role::replaceable;
  return listed && read.may_cover ? item_role::replaceable : item_role::plain;
}

void give_role(parsed_webhook& read, item_role wanted) {
  item_facts& facts = read.facts;
  if (wanted == item_role::replaceable && !read.own_subject.empty() && !facts.lacks) {
    read.subject = read.own_subject;
    // A report without a time is older than one with, and ties with its like.
    facts.version = facts.version.value_or(timestamp{});
  }
  facts.role = wanted;
  if (!facts.ordered()) facts.lacks.reset();
  if (read.subject.empty() || (facts.lacks && wanted == item_role::replaceable))
    facts.role = item_role::plain;
}

const lane_name& lane_of(const source& from, const item_facts& facts) {
  for (const event_route& route : from.routes)
    if (lists(route.events, facts) || (facts.ordered() && lists_work(route.events, facts))) return route.lane;
  return from.lane;
}

/// They end up in a command's environment, among other places.
void bound_names(item_facts& facts) {
  for (std::string* each : {&facts.delivery_id, &facts.event, &facts.action, &facts.head, &facts.before,
                            &facts.sender, &facts.hook_id})
    *each = within(max_name_size, std::move(*each));
  for (std::string* each : {&facts.repository, &facts.ref, &facts.base, &facts.clone_url})
    *each = within(max_lineage_key_size, std::move(*each));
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

lineage_key key_in(std::string_view source_name, std::string_view repository, std::string_view subject) {
  return {within(max_lineage_key_size, fmt::format("{}:{}{}", source_name, repository, subject))};
}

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

  give_role(*read, wanted_role(from, *read));
  std::optional<lineage_key> key;
  if (!read->subject.empty()) key = key_in(from.name, lower_case(read->facts.repository), read->subject);
  delivery taken{.key = std::move(key),
                 .facts = std::move(read->facts),
                 .reopens_completed = sender.resends_only_when_asked,
                 .repository_id = within(max_name_size, std::move(read->repository_id)),
                 .subject = std::move(read->subject)};
  taken.facts.source = from.name;
  bound_names(taken.facts);
  taken.ignored = read->ping || lists(from.ignore, taken.facts);
  if (taken.ignored) return taken;

  taken.lane = lane_of(from, taken.facts);
  taken.body = pack_body(message.body, form ? body_format::form : body_format::json,
                         headers_to_keep(sender, message.headers));
  return taken;
}

}  // namespace headway::http
