#include "http/webhooks/receive.hpp"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "http/base/crypto.hpp"
#include "http/forges/provider.hpp"
#include "http/json/payload.hpp"
#include "store/base/text.hpp"
#include "store/format/body.hpp"

namespace headway::http {
namespace {

/// curl calls whatever it posts a form, so JSON under that name is still JSON.
bool is_form(const request& message) {
  const std::string type = lower_case(find_header(message.headers, "Content-Type").value_or(""));
  const std::string_view text = without_bom(message.body);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return type.starts_with("application/x-www-form-urlencoded") && first != std::string::npos &&
         text[first] != '{' && text[first] != '[';
}

/// They end up in a command's environment, among other places.
void bound_names(item_facts& facts) {
  for (std::string* each : {&facts.delivery_id, &facts.event, &facts.action, &facts.head, &facts.before,
                            &facts.sender, &facts.hook_id, &facts.repository_id, &facts.fork_owner.name})
    *each = within(max_name_size, std::move(*each));
  if (facts.commenter) facts.commenter->name = within(max_name_size, std::move(facts.commenter->name));
  for (std::string* each : {&facts.repository, &facts.ref, &facts.base, &facts.base_before, &facts.clone_url})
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

std::unexpected<refusal> with_likely_provider(refusal why, const source& from, const header_list& headers) {
  if (const auto likely = likely_providers(headers);
      !likely.empty() && std::ranges::count(likely, from.provider) == 0)
    why.detail += fmt::format(". It looks like a webhook of the provider {}, and this source has {}",
                              fmt::join(likely, " or "), from.provider);
  return std::unexpected{std::move(why)};
}

void prepare_for_repeats(delivery& made, const provider& sender, const json_view& payload) {
  made.reopens_completed = sender.resends_only_when_asked;
  // An order has its comment's id already.
  if (made.facts.once && sender.resends_under_new_id && made.facts.order == comment_order::none)
    made.facts.delivery_id = "once-" + to_hex(sha256(payload.text()));
}

}  // namespace

result<parsed_webhook> read_facts(const source& from, const header_list& headers, const json_view& payload) {
  result<parsed_webhook> read = provider_named(from.provider).read(from, headers, payload);
  if (!read) return read;
  item_facts& facts = read->facts;
  facts.source = from.name;
  bound_names(facts);

  // A pull request's own event that says nothing of a fork is of none.
  if (facts.origin == head_origin::untold && !facts.commenter) facts.origin = head_origin::own;
  const auto vouch = [&](account& who) {
    const bool by_payload = is_among(who, read->owners) || (!from.api && is_among(who, read->members));
    who.by_settings = !by_payload && is_among(who, from.trusted);
    who.writer = by_payload || who.by_settings;
  };
  vouch(facts.fork_owner);
  if (facts.commenter) vouch(*facts.commenter);
  return read;
}

std::optional<item_facts> read_again(const std::vector<source>& sources, const item& x, body stored) {
  const auto from = std::ranges::find(sources, x.facts.source, &source::name);
  if (from == sources.end()) return std::nullopt;
  const header_list headers = stored.headers;
  const std::string text = payload_of(std::move(stored));
  const auto payload = json_view::parse(text);
  if (!payload) return std::nullopt;
  const result<parsed_webhook> read = read_facts(*from, headers, *payload);
  return read ? std::optional{read->facts} : std::nullopt;
}

result<std::vector<delivery>> receive(const source& from, const request& message, bool open, time_point now,
                                      const std::function<void(event_view&)>& look) {
  const provider& sender = provider_named(from.provider);
  const bool form = is_form(message);
  std::optional<std::string> inner;
  if (form && sender.signs_inside_form) inner = form_payload(message.body);
  if (!open) {
    const auto proven = sender.verify(from.secrets, {message.headers, inner ? *inner : message.body, now});
    if (!proven) return with_likely_provider(proven.error(), from, message.headers);
  }

  if (form && !inner) inner = form_payload(message.body);
  if (form && !inner) return refuse(refusal_code::invalid_json, "the form has no field named payload");
  const auto payload = json_view::parse(form ? *inner : message.body);
  if (!payload) return std::unexpected{payload.error()};
  auto read = read_facts(from, message.headers, *payload);
  if (!read) return with_likely_provider(read.error(), from, message.headers);

  event_view event{
      read->facts, *payload,
      [&] { return sender.read_details ? sender.read_details(read->facts, *payload) : event_details{}; }};
  if (look) look(event);

  std::vector<delivery> taken = shape(from, *read, event);
  packed_body body;
  for (delivery& each : taken) {
    if (each.ignored) continue;
    if (!body.record)
      body = pack_body(message.body, form ? body_format::form : body_format::json,
                       headers_to_keep(sender, message.headers));
    each.body = body;
    prepare_for_repeats(each, sender, *payload);
  }
  return taken;
}

}  // namespace headway::http
