// Operators look at items, and act on one.
#include <utility>

#include <boost/json/array.hpp>
#include <fmt/core.h>

#include "actors/rules/orders.hpp"
#include "actors/rules/publication/key.hpp"
#include "actors/rules/publication/legacy_key.hpp"
#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::int64_t max_page_size = 1000;

/// The item of `{id}`, which the caller may see.
task<item_ptr> addressed_item(const call& asked) {
  const std::string& text = asked.path.at("id");
  const auto id = parse_item_id(text);
  if (!id)
    throw refused{refusal_code::not_found,
                  fmt::format("{} is not an item's id; list the items to find that", text)};
  const item_ptr found =
      must(co_await asked.api.read([&](store::view& stored) { return stored.find_item(*id); }));
  if (!found)
    throw refused{
        refusal_code::not_found,
        fmt::format("there is no item {}; a finished one is removed after its lane's retention", text)};
  if (!asked.caller.reaches(found->lane))
    throw refused{refusal_code::forbidden,
                  fmt::format("the token {} may not use the lane of item {}", asked.caller.name, text)};
  co_return found;
}

task<response> get_item(call& asked) {
  const item_ptr found = co_await addressed_item(asked);
  co_return ok(item_json(*found));
}

task<response> get_body(call& asked) {
  const item_id id = (co_await addressed_item(asked))->id;
  // A fresher artifact may replace the body at any time, so both come from one snapshot.
  std::optional<body> found = must(co_await asked.api.read([&](store::view& stored) {
    const item_ptr x = stored.find_item(id);
    return x && x->payload.body ? stored.find_body(*x->payload.body) : std::nullopt;
  }));
  if (!found) throw refused{refusal_code::not_found, fmt::format("item {} has no body", to_string(id))};
  const char* type =
      found->format == body_format::form ? "application/x-www-form-urlencoded" : "application/json";
  co_return response{
      200, {{"Content-Type", type}, {"X-Content-Type-Options", "nosniff"}}, std::move(found->bytes)};
}

/// Nothing for an attempt that printed nothing.
std::optional<output_ref> output_named(const item& x, std::optional<std::int64_t> attempt) {
  if (!attempt) return x.has_printed ? std::optional{x.outputs.back()} : std::nullopt;
  if (x.lease && attempt == x.attempts && !x.has_printed) return std::nullopt;
  const auto found = std::ranges::find(x.outputs.rbegin(), x.outputs.rend(), *attempt, &output_ref::attempt);
  if (found != x.outputs.rend()) return *found;
  if (*attempt > x.attempts || *attempt + std::int64_t{max_kept_outputs} <= x.attempts)
    throw refused{refusal_code::not_found, fmt::format("item {} has no attempt {} among its last {}",
                                                       to_string(x.id), *attempt, max_kept_outputs)};
  return std::nullopt;
}

task<response> get_output(call& asked) {
  asked.expect_query({"attempt"});
  const item_ptr x = co_await addressed_item(asked);
  const std::optional<output_ref> which =
      output_named(*x, asked.number("attempt", 1, std::numeric_limits<int>::max()));
  output printed;
  if (which)
    printed =
        must(co_await asked.api.read([&](store::view& stored) { return stored.output_of(x->id, *which); }));
  response reply{200,
                 {{"Content-Type", "text/plain; charset=utf-8"}, {"X-Content-Type-Options", "nosniff"}},
                 std::move(printed.tail)};
  // With these a reader can tell what is new since it last asked.
  reply.headers.emplace_back("Headway-Output-Run", std::to_string(which ? which->run : 0));
  reply.headers.emplace_back("Headway-Output-End", std::to_string(printed.end));
  co_return reply;
}

store::item_filter filter_in(const call& asked) {
  asked.expect_query({"lane", "key", "state", "delivery_id", "legacy_key", "head", "group", "repository",
                      "waiting_forks", "limit", "cursor"});
  store::item_filter filter{.lanes = asked.caller.lanes,
                            .delivery_id = asked.parameter("delivery_id"),
                            .head_prefix = asked.parameter("head"),
                            .before = asked.cursor()};
  if (const auto key = asked.parameter("key")) filter.key = {*key};
  if (const auto name = asked.parameter("lane")) {
    const lane_policy& lane = asked.lane_named({*name});
    filter.lanes = {{lane.name}};
    if (filter.key && lane.kind == lane_kind::publication)
      filter.key = rules::parse_publication_key(filter.key->value).value_or(*filter.key);
  }
  if (const auto state = asked.parameter("state")) filter.state = fields::chosen<item_state>("state", *state);
  if (const auto limit = asked.number("limit", 1, max_page_size)) filter.limit = *limit;
  if (const auto text = asked.parameter("legacy_key")) {
    const auto legacy = rules::parse_legacy_key(*text);
    if (!legacy) fields::reject("legacy_key", "must have the form owner/repo#7@publish:RUN_ID:RUN_ATTEMPT");
    filter.key = filter.key.value_or(rules::publication_key(legacy->repository, legacy->number));
    filter.also = [text](const item& x) { return rules::names_item(*text, x); };
  }
  narrow_to_tenant(asked.api, filter, asked.parameter("group"), asked.parameter("repository"));
  return filter;
}

store::item_filter only_waiting_forks(store::item_filter filter, store::view& stored) {
  filter.state = filter.state.value_or(item_state::skipped);
  filter.also = [also = std::move(filter.also), &stored](const item& x) {
    return also(x) && x.untrusted &&
           rules::is_waiting_fork(x, stored.lineage(x.lane, x.key, rules::max_peers).held);
  };
  return filter;
}

task<response> list_items(call& asked) {
  store::item_filter filter = filter_in(asked);
  if (filter.key) filter.key = co_await asked.lineage_named(filter.key->value);
  const auto forks = asked.parameter("waiting_forks");
  if (forks && forks != "true") fields::reject("waiting_forks", "must be true, or be left out");
  const store::item_page page = must(co_await asked.api.read(
      [&](store::view& stored) { return stored.list(forks ? only_waiting_forks(filter, stored) : filter); }));
  boost::json::object out{{"items", boost::json::array{}}, {"next", nullptr}};
  for (const item_ptr& each : page.items) out["items"].get_array().push_back(item_json(*each));
  if (page.next) out["next"] = to_string(*page.next);
  co_return ok(out);
}

/// `Action` is a command that names an item.
template <class Action>
task<response> act_on_item(call& asked) {
  Action action;
  if constexpr (std::same_as<Action, rules::retry>) {
    const fields in{asked.message.body, {"force", "now", "state"}};
    action.only_from = in.choice<item_state>("state");
    action.force = in.flag("force");
    action.now = in.flag("now");
  } else if constexpr (std::same_as<Action, rules::cancel>) {
    action.running = fields{asked.message.body, {"running"}}.flag("running");
  } else {
    std::ignore = fields{asked.message.body, {}};
  }
  const item_ptr found = co_await addressed_item(asked);
  action.id = found->id;
  const rules::answer done = must(co_await asked.api.submit(found->lane, found->key, action));
  if (done.item->waiting()) asked.api.outages().hurry(done.lane);
  spdlog::info("{}: item {} ({}) was {} with the token {}", done.lane.value, to_string(action.id),
               done.key.value, name_of(done.item->history.back().why), asked.caller.name);
  co_return ok(item_json(*done.item));
}

}  // namespace

void add_item_routes(std::vector<route>& routes) {
  routes.push_back({"GET", "/v1/items", scope::read, list_items});
  routes.push_back({"GET", "/v1/items/{id}", scope::read, get_item});
  routes.push_back({"GET", "/v1/items/{id}/body", scope::read, get_body});
  routes.push_back({"GET", "/v1/items/{id}/output", scope::read, get_output});
  routes.push_back({"POST", "/v1/items/{id}/retry", scope::admin, act_on_item<rules::retry>});
  routes.push_back({"POST", "/v1/items/{id}/park", scope::admin, act_on_item<rules::park>});
  routes.push_back({"POST", "/v1/items/{id}/cancel", scope::admin, act_on_item<rules::cancel>});
}

}  // namespace headway::http
