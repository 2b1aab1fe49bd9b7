// Operators look at lanes, and steer them.
#include <map>

#include <boost/json/array.hpp>

#include "actors/rules/coalescing/covering.hpp"
#include "actors/rules/publication/key.hpp"
#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"
#include "store/base/log.hpp"

namespace headway::http {
namespace {

template <class E>
boost::json::object counts_json(const per<E, std::int64_t>& counts) {
  boost::json::object out;
  for (const auto& [which, name] : enumerators<E>) out[name] = counts[which];
  return out;
}

/// Items by how they have ended. One that was reopened counts only where it stands now.
boost::json::object ended_json(const lane_record& record) {
  const auto net = [&](std::int64_t times, item_state state) {
    return std::max<std::int64_t>(0, times - record.undone[state]);
  };
  return {{"completed", net(record.totals[total::completed], item_state::completed)},
          {"failed", net(record.totals[total::failed], item_state::failed)},
          {"skipped", net(record.totals[total::skipped], item_state::skipped)},
          {"saved", net(record.totals[total::superseded] + record.totals[total::deduplicated],
                        item_state::superseded)}};
}

task<boost::json::object> lane_json(const async_engine& api, const lane_name& name,
                                    const lane_record& record) {
  const lineage_query no_lineages;
  const lane_reading reading = co_await read_lane(api, name, no_lineages);
  boost::json::object out{{"name", name.value},
                          {"kind", name_of(record.kind)},
                          {"configured", api.queue().find_lane(name)->configured},
                          {"paused", record.paused},
                          {"depth", counts_json(record.depth)},
                          {"totals", counts_json(record.totals)},
                          {"ended", ended_json(record)},
                          {"oldest_ready_ms", reading.oldest_ready.value_or(duration{}).count()}};
  const group_query no_groups;
  const groups_reading groups = co_await read_groups(api, name, record, no_groups);
  out["limited"] = counts_json(groups.limited);
  add_blockage(out, groups.lane_blocked);
  if (const auto outage = api.outages().find(name))
    out["outage"] = {{"cause", outage->cause},
                     {"since", format_time(outage->since)},
                     {"next_try_at", format_time(outage->next_try)}};
  if (const auto trouble = api.outages().trouble_in(name))
    out[api.queue().find_lane(name)->writes_to_forge ? "forge_trouble" : "bot_trouble"] = {
        {"cause", trouble->cause}, {"since", format_time(trouble->since)}};
  co_return out;
}

task<response> list_lanes(call& asked) {
  const std::vector<const lane_policy*> all = asked.api.queue().lanes();
  const auto records = co_await read_lane_records(asked.api);
  boost::json::array lanes;
  for (const lane_policy* each : all)
    if (asked.caller.reaches(each->name) &&
        (each->configured || records.at(each->name).depth != lane_record{}.depth))
      lanes.push_back(co_await lane_json(asked.api, each->name, records.at(each->name)));
  co_return ok({{"lanes", std::move(lanes)}});
}

task<response> get_lane(call& asked) {
  const auto records = co_await read_lane_records(asked.api);
  co_return ok(co_await lane_json(asked.api, asked.lane->name, records.at(asked.lane->name)));
}

template <bool paused>
task<response> set_paused(call& asked) {
  std::ignore = fields{asked.message.body, {}};
  must(co_await ask<void>(
      [&](auto answer) { asked.api.queue().set_paused(asked.lane->name, paused, std::move(answer)); }));
  if (!paused) asked.api.outages().hurry(asked.lane->name);
  spdlog::info("lane {} was {} with the token {}", asked.lane->name.value, paused ? "paused" : "resumed",
               asked.caller.name);
  co_return co_await get_lane(asked);
}

task<response> post_try(call& asked) {
  std::ignore = fields{asked.message.body, {}};
  asked.api.outages().hurry(asked.lane->name);
  return get_lane(asked);
}

task<response> put_fence(call& asked) {
  asked.expect_kind(lane_kind::publication);
  const fields in{asked.message.body, {"key", "lease_revision", "claim_generation"}};
  const auto target = rules::parse_publication_key(required("key", in.text("key", max_lineage_key_size)));
  if (!target) fields::reject("key", "must have the form owner/repo#7");
  const lineage_key& key = *target;
  const rules::set_fence fence{required("lease_revision", in.tuple())};

  must(co_await asked.api.submit(asked.lane->name, key, fence));
  spdlog::warn("the fence of {} in lane {} was set to ({}, {}) with the token {}", key.value,
               asked.lane->name.value, fence.tuple.lease_revision, fence.tuple.claim_generation,
               asked.caller.name);
  boost::json::object out = tuple_json(fence.tuple);
  out["key"] = key.value;
  co_return ok(out);
}

task<response> get_coverage(call& asked) {
  asked.expect_kind(lane_kind::coalescing);
  asked.expect_query({"key", "head"});
  const lineage_key key = co_await asked.lineage_named(required("key", asked.parameter("key")));
  const std::string head = required("head", asked.parameter("head"));
  const auto look = [&, &lane = *asked.lane](store::view& stored) {
    return rules::coverage_of({lane, key, stored.lineage(lane.name, key)}, head,
                              stored.with_head(lane.name, key, head));
  };
  const rules::head_coverage found = must(co_await asked.api.read(look));
  co_return ok({{"covered", found.covered}, {"current", found.current}});
}

}  // namespace

void add_lane_routes(std::vector<route>& routes) {
  routes.push_back({"GET", "/v1/lanes", scope::read, list_lanes});
  routes.push_back({"GET", "/v1/lanes/{lane}", scope::read, get_lane});
  routes.push_back({"GET", "/v1/lanes/{lane}/coverage", scope::read, get_coverage});
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/pause",
                    .needs = scope::admin,
                    .run = set_paused<true>,
                    .repeatable = true});
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/resume",
                    .needs = scope::admin,
                    .run = set_paused<false>,
                    .repeatable = true});
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/try",
                    .needs = scope::admin,
                    .run = post_try,
                    .repeatable = true});
  routes.push_back({"PUT", "/v1/lanes/{lane}/fence", scope::admin, put_fence});
}

}  // namespace headway::http
