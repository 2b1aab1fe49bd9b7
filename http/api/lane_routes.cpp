// Operators look at lanes, and steer them.
#include <map>

#include <boost/json/array.hpp>
#include <spdlog/spdlog.h>

#include "actors/rules/legacy_key.hpp"
#include "http/api/coverage.hpp"
#include "http/api/fields.hpp"
#include "http/api/item_json.hpp"
#include "http/api/routes.hpp"

namespace headway::http {
namespace {

template <class E>
boost::json::object counts_json(const per<E, std::int64_t>& counts) {
  boost::json::object out;
  for (const auto& [which, name] : enumerators<E>) out[name] = counts[which];
  return out;
}

task<boost::json::object> lane_json(const service& api, const lane_name& name) {
  const lane_record record =
      must(co_await api.read([&](store::view& stored) { return stored.lanes()[name]; }));
  const lane_reading reading = must(co_await ask<lane_reading>(
      [&](auto answer) { api.queue().inspect_lane(name, {}, std::move(answer)); }));
  co_return boost::json::object{{"name", name.value},
                                {"kind", name_of(record.kind)},
                                {"paused", record.paused},
                                {"depth", counts_json(record.depth)},
                                {"totals", counts_json(record.totals)},
                                {"oldest_ready_ms", reading.oldest_ready.value_or(duration{}).count()}};
}

task<response> list_lanes(call& asked) {
  boost::json::array lanes;
  for (const lane_policy& each : asked.api.queue().lanes())
    if (asked.caller.reaches(each.name)) lanes.push_back(co_await lane_json(asked.api, each.name));
  co_return ok({{"lanes", std::move(lanes)}});
}

task<response> get_lane(call& asked) {
  co_return ok(co_await lane_json(asked.api, asked.lane->name));
}

template <bool paused>
task<response> set_paused(call& asked) {
  std::ignore = fields{asked.message.body, {}};
  must(co_await ask<void>(
      [&](auto answer) { asked.api.queue().set_paused(asked.lane->name, paused, std::move(answer)); }));
  spdlog::info("lane {} was {} with the token {}", asked.lane->name.value, paused ? "paused" : "resumed",
               asked.caller.name);
  co_return co_await get_lane(asked);
}

task<response> put_fence(call& asked) {
  asked.expect_kind(lane_kind::publication);
  const fields in{asked.message.body, {"key", "lease_revision", "claim_generation"}};
  // A key is a legacy key without its run.
  const auto target = rules::parse_legacy_key(required("key", in.text("key", max_key_size)) + "@publish:0:1");
  if (!target) fields::reject("key", "must have the form owner/repo#7");
  const lineage_key key = rules::publication_key(target->repository, target->number);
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
  const lineage_key key{required("key", asked.parameter("key"))};
  const std::string head = required("head", asked.parameter("head"));
  const rules::head_coverage found = must(co_await coverage_of(asked.api, *asked.lane, key, head));
  co_return ok({{"covered", found.covered}, {"current", found.current}});
}

}  // namespace

void add_lane_routes(std::vector<route>& routes) {
  routes.push_back({"GET", "/v1/lanes", scope::read, list_lanes});
  routes.push_back({"GET", "/v1/lanes/{lane}", scope::read, get_lane});
  routes.push_back({"GET", "/v1/lanes/{lane}/coverage", scope::read, get_coverage});
  routes.push_back({"POST", "/v1/lanes/{lane}/pause", scope::admin, set_paused<true>});
  routes.push_back({"POST", "/v1/lanes/{lane}/resume", scope::admin, set_paused<false>});
  routes.push_back({"PUT", "/v1/lanes/{lane}/fence", scope::admin, put_fence});
}

}  // namespace headway::http
