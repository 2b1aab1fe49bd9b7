#include "http/webhooks/inbox.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "http/api/access.hpp"
#include "http/api/item_json.hpp"
#include "http/wire/problem.hpp"
#include "http/wire/refused.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// Verifying and packing a larger body would hold up the other connections for over a millisecond.
constexpr std::size_t max_inline_body = std::size_t{512} << 10U;

}  // namespace

result<const source*> source_of(const std::vector<source>& sources, const request& head) {
  constexpr std::string_view prefix = "/hooks/";
  std::string_view path = head.path();
  if (!path.starts_with(prefix))
    return refuse(refusal_code::not_found,
                  "this port serves only POST /hooks/SOURCE; the API has a port of its own");
  path.remove_prefix(prefix.size());
  if (path.ends_with('/')) path.remove_suffix(1);

  const auto found = std::ranges::find(sources, path, &source::name);
  if (found == sources.end()) return refuse(refusal_code::not_found, "no source of that name is configured");
  if (head.method != "POST") return refuse(refusal_code::method_not_allowed, "a webhook must be a POST");
  return &*found;
}

inbox::inbox(const async_engine& api, std::vector<source> sources, bool open)
    : api_{api}, sources_{std::move(sources)}, open_{open} {}

result<handler> inbox::admit(const request& head) const {
  if (auto local = open_ ? check_local(head.headers) : result<void>{}; !local)
    return std::unexpected{std::move(local.error())};

  const result<const source*> from = source_of(sources_, head);
  if (!from) return std::unexpected{from.error()};
  return [this, from = *from](request message) { return take(*from, std::move(message)); };
}

task<response> inbox::take(const source& from, request message) const {
  const auto verify = [&] { return receive(from, message, open_, api_.queue().now()); };
  delivery verified;
  if (message.body.size() > max_inline_body)
    verified = must(co_await api_.aside(verify));
  else
    verified = must(verify());
  if (const item_facts& facts = verified.facts; verified.ignored) {
    spdlog::info("source {} ignored delivery {}: {:.100}{}{:.100}", from.name, facts.delivery_id, facts.event,
                 facts.action.empty() ? "" : ".", facts.action);
    co_return json_response(202, R"({"status":"ignored","id":null,"lane":null,"key":null})");
  }

  // A standby node that repeats a webhook after a takeover is not a person asking for a redelivery.
  if (find_header(message.headers, "Headway-Repeated")) verified.reopens_completed = false;

  const rules::answer decided = must(co_await enqueue(api_, std::move(verified)));
  spdlog::debug("{} is {} as item {}", decided.key.value, name_of(decided.status), decided.id->value);
  co_return accepted(decided);
}

std::optional<unsaved_name> follow_repository(repository_names& names, delivery& verified) {
  if (!verified.key || verified.facts.repository.empty()) return std::nullopt;
  repository_names::sighting seen{verified.facts.source, verified.repository_id,
                                  lower_case(verified.facts.repository)};
  repository_names::entry known = names.enter(seen);
  if (known.in_keys != seen.name) verified.key = key_in(seen.source, known.in_keys, verified.subject);
  if (!known.unsaved) return std::nullopt;
  return unsaved_name{std::move(seen), std::move(*known.unsaved)};
}

task<result<rules::answer>> enqueue(const async_engine& api, delivery verified) {
  if (auto name = follow_repository(api.names(), verified)) {
    if (const result<void> saved = co_await api.save_note(name->second); !saved)
      co_return std::unexpected{saved.error()};
    api.names().saved(name->first);
  }
  rules::command asked = rules::enqueue{.facts = std::move(verified.facts),
                                        .body = std::move(verified.body),
                                        .reopens_completed = verified.reopens_completed};
  co_return co_await api.submit(std::move(verified.lane), std::move(verified.key), std::move(asked));
}

}  // namespace headway::http
