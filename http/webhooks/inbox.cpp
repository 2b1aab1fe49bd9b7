#include "http/webhooks/inbox.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include <boost/json/serialize.hpp>

#include "http/engine/item_json.hpp"
#include "http/wire/admission.hpp"
#include "http/wire/problem.hpp"
#include "http/wire/refused.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// Verifying and packing a larger body would hold up the other connections for over a millisecond.
constexpr std::size_t max_inline_body = std::size_t{512} << 10U;

/// The reconciler would look for this head, and could not see what made a rule ignore it.
bool could_be_taken_for_missed(const source& from, const delivery& ignored) {
  const item_facts& facts = ignored.facts;
  return from.head_reconciler && !facts.shaped_by.empty() && ignored.key && facts.number &&
         !facts.head.empty() && !facts.draft && (facts.push || facts.role == item_role::replaceable);
}

ignored_webhook trace_of(const delivery& ignored, time_point now) {
  const item_facts& facts = ignored.facts;
  return {.at = now,
          .lane = ignored.lane,
          .key = ignored.key.value_or(lineage_key{}),
          .by = ignored.ignored_by,
          .push = ignored.brings_head || (facts.ordered() && !facts.command),
          .source = facts.source,
          .delivery_id = facts.delivery_id,
          .event = facts.event,
          .action = facts.action,
          .repository = facts.repository,
          .number = facts.number,
          .head = facts.head};
}

/// For a webhook that every lane has ignored.
std::string what_ignored(std::span<const delivery> all) {
  constexpr std::size_t max_named = 3;
  std::string text;
  for (const delivery& each : all | std::views::take(max_named))
    if (!each.ignored_by.empty())
      text += fmt::format("{} in lane {} by {}", text.empty() ? "" : ",", each.lane.value, each.ignored_by);
  if (text.empty() || all.size() <= max_named) return text;
  return fmt::format("{}, and in {}", text, counted(std::ssize(all) - std::int64_t{max_named}, "more lane"));
}

/// Leaves traces for whoever asks why a push did not run. None of them waits for the store.
void note_fate(std::span<const delivery> verified, metrics& counted) {
  const time_point now = wall_time();
  const delivery& first = verified.front();
  // A ping proves nothing, since some forges do not sign theirs.
  if (!first.ignored || !first.ignored_by.empty())
    counted.webhooks_turned_away.note_verified(first.facts.source, now);
  for (const delivery& each : verified)
    if (!each.ignored_by.empty()) counted.webhooks_ignored.add(trace_of(each, now));
  if (!std::ranges::all_of(verified, &delivery::ignored)) return;
  const item_facts& facts = first.facts;
  spdlog::info("source {} ignored delivery {}: {:.100}{}{:.100}", facts.source, facts.delivery_id,
               facts.event, facts.action.empty() ? "" : ".", facts.action);
  counted.webhooks_turned_away.note_ignored(facts, what_ignored(verified), now);
}

rules::command command_for(delivery& made) {
  if (made.ignored) return rules::note_ignored{made.facts.head};
  return rules::enqueue{.facts = std::move(made.facts),
                        .body = std::move(made.body),
                        .reopens_completed = made.reopens_completed};
}

response reply_with(const std::vector<rules::answer>& taken) {
  boost::json::array items;
  for (const rules::answer& each : taken) {
    spdlog::debug("{} is {} as item {}", each.key.value, name_of(each.status), each.id->value);
    items.push_back(answer_json(each));
  }
  boost::json::object out =
      items.empty()
          ? boost::json::object{{"status", "ignored"}, {"id", nullptr}, {"lane", nullptr}, {"key", nullptr}}
          : items.front().get_object();
  out["items"] = std::move(items);
  return json_response(202, serialize(out));
}

}  // namespace

result<const source*> source_of(const std::vector<source>& sources, const request& head) {
  constexpr std::string_view prefix = "/hooks/";
  std::string_view path = head.path();
  if (path.contains(prefix) && !path.starts_with(prefix))
    return refuse(refusal_code::not_found,
                  "the path must begin with /hooks/; a proxy in front has to strip its own prefix");
  if (!path.starts_with(prefix)) {
    const bool meant_for_api = head.method == "GET" || path.starts_with("/v1/");
    return refuse(refusal_code::not_found,
                  meant_for_api ? "this port serves only POST /hooks/SOURCE; the API has a port of its own"
                                : "a webhook's path is /hooks/SOURCE, as in /hooks/github");
  }
  path.remove_prefix(prefix.size());
  if (path.ends_with('/')) path.remove_suffix(1);

  const auto found = std::ranges::find(sources, path, &source::name);
  if (found == sources.end()) return refuse(refusal_code::not_found, "no source of that name is configured");
  return &*found;
}

inbox::inbox(const async_engine& api, std::vector<source> sources, bool open, metrics& counted)
    : api_{api}, sources_{std::move(sources)}, open_{open}, counted_{counted} {}

result<handler> inbox::admit(const request& head) const {
  if (auto local = open_ ? check_local(head.headers) : result<void>{}; !local)
    return std::unexpected{std::move(local.error())};

  const result<const source*> from = source_of(sources_, head);
  if (!from) return std::unexpected{from.error()};
  if (head.method != "POST") return answer_with(wrong_method({"POST"}));
  return [this, from = *from](request message) { return take(*from, std::move(message)); };
}

task<response> inbox::take(const source& from, request message) const {
  const auto verify = [&] { return receive(from, message, open_, api_.queue().now()); };
  std::vector<delivery> verified;
  if (message.body.size() > max_inline_body)
    verified = must(co_await api_.aside(verify));
  else
    verified = must(verify());
  // While this waits for the store, the next webhook can have memory that is still in the processor's cache.
  std::string{}.swap(message.body);

  // A standby node that repeats a webhook after a takeover is not a person asking for a redelivery.
  const bool repeated = find_header(message.headers, "Headway-Repeated").has_value();
  for (delivery& each : verified) {
    for (const event_rule* rule : each.matched) ++*rule->matches;
    if (repeated) each.reopens_completed = false;
  }
  note_fate(verified, counted_);
  std::erase_if(verified,
                [&](const delivery& each) { return each.ignored && !could_be_taken_for_missed(from, each); });
  co_return reply_with(must(co_await enqueue(api_, std::move(verified))));
}

std::optional<repository_name> follow_repository(repository_names& names, delivery& verified) {
  if ((verified.subject.empty() && !verified.lock) || verified.facts.repository.empty()) return std::nullopt;
  const repository_sighting seen{verified.facts.source, verified.facts.repository_id,
                                 lower_case(verified.facts.repository)};
  const repository_names::entry known = names.enter(seen);
  if (known.in_keys == seen.name) return known.unsaved;
  if (!verified.subject.empty()) verified.key = key_in(seen.source, known.in_keys, verified.subject);
  if (verified.lock)
    verified.facts.lock = within(
        max_name_size, verified.lock->fill_names(known.in_keys, verified.key.value_or(lineage_key{}).value));
  return known.unsaved;
}

task<result<std::vector<rules::answer>>> enqueue(const async_engine& api, std::vector<delivery> verified) {
  for (delivery& each : verified)
    if (auto name = follow_repository(api.names(), each)) {
      if (const result<void> saved = co_await api.save(*name); !saved)
        co_return std::unexpected{saved.error()};
      api.names().saved(name->seen);
    }

  // All at once, so that the lanes can share a commit.
  using answer_list = std::vector<result<rules::answer>>;
  result<answer_list> answers = co_await ask<answer_list>([&](reply<answer_list> all) {
    auto replies = fan_in<rules::answer>(verified.size(), std::move(all));
    for (std::size_t n = 0; n < replies.size(); ++n)
      api.queue().submit(verified[n].lane, std::move(verified[n].key), command_for(verified[n]),
                         std::move(replies[n]));
  });
  if (!answers) co_return std::unexpected{answers.error()};
  std::vector<rules::answer> items;
  for (result<rules::answer>& each : *answers) {
    if (!each) co_return std::unexpected{each.error()};
    if (each->id) items.push_back(std::move(*each));
  }
  co_return items;
}

}  // namespace headway::http
