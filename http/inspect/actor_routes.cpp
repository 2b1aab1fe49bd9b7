// The running actors. A lane knows its lineages' vitals, so a list takes no message to any of them.
#include <algorithm>
#include <ranges>
#include <tuple>

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/engine/item_json.hpp"
#include "http/inspect/actor_json.hpp"
#include "http/inspect/routes.hpp"

namespace headway::http {
namespace {

constexpr std::int64_t default_actor_page = 100;
constexpr std::int64_t max_actor_page = 1000;
constexpr std::int64_t max_actor_offset = 10'000'000;

struct actor_filter {
  explicit actor_filter(const call& asked)
      : lanes{lanes_in_view(asked)}, one_lane{asked.parameter("lane")}, callers_lanes{asked.caller.lanes} {
    asked.expect_query({"kind", "lane", "key", "sort", "limit", "cursor", "detail"});
    if (const auto name = asked.parameter("kind")) kind = fields::chosen<actor_kind>("kind", *name);
    if (const auto key = asked.parameter("key")) lineages.key = {*key};
    lineages.sort = fields::chosen<lineage_sort>("sort", asked.parameter("sort").value_or("mailbox"));
    offset = asked.number("cursor", 0, max_actor_offset).value_or(0);
    limit = asked.number("limit", 1, max_actor_page).value_or(default_actor_page);
    // Any one lane may fill the whole page.
    if (wants(actor_kind::lineage)) lineages.limit = offset + limit + 1;
    detail = asked.flag("detail");
  }

  bool wants(actor_kind which) const {
    if (kind && kind != which) return false;
    return which == actor_kind::lineage || (!lineages.key && (which == actor_kind::lane || !one_lane));
  }

  std::vector<lane_policy> lanes;
  bool one_lane;
  std::optional<std::vector<lane_name>> callers_lanes;
  std::optional<actor_kind> kind;
  lineage_query lineages;
  std::size_t offset = 0;
  std::size_t limit = 0;
  bool detail = false;
};

struct listed_lineage {
  const lane_name* lane;
  lineage_vitals read;
};

/// Merges the lanes' lists, in the order in which each lane chose its own.
void sort_lineages(std::vector<listed_lineage>& all, lineage_sort by) {
  std::ranges::sort(all, {}, [by](const listed_lineage& x) {
    return std::tuple<std::int64_t, const lineage_key&, const lane_name&>{
        -weight_of(x.read.actor, x.read.items, by), x.read.key, *x.lane};
  });
}

task<boost::json::array> shared_actors(const async_engine& api, const actor_filter& filter) {
  boost::json::array actors;
  if (filter.wants(actor_kind::supervisor)) {
    const lease_query leases{filter.detail ? max_listed : 0, filter.callers_lanes};
    const supervisor_reading read = co_await read_supervisor(api, leases);
    actors.push_back(actor_json(actor_kind::supervisor, read.actor));
    if (filter.detail) {
      std::map<lane_name, duration> timers;
      const lineage_query no_lineages;
      for (const lane_policy& lane : filter.lanes) {
        const lane_reading seen = co_await read_lane(api, lane.name, no_lineages);
        if (seen.next_timer) timers[lane.name] = *seen.next_timer;
      }
      actors.back().get_object()["state"] = state_json(read, filter.lanes, timers);
    }
  }
  if (filter.wants(actor_kind::writer)) {
    const writer_reading read = must(
        co_await ask<writer_reading>([&](auto answer) { api.queue().inspect_writer(std::move(answer)); }));
    actors.push_back(actor_json(actor_kind::writer, read.actor));
    if (filter.detail) actors.back().get_object()["state"] = state_json(read);
  }
  co_return actors;
}

task<boost::json::object> lineage_actor_json(const engine& queue, const listed_lineage& x, bool detail) {
  boost::json::object out = actor_json(actor_kind::lineage, x.read.actor, *x.lane, x.read.key);
  out["items"] = x.read.items;
  out["leased"] = x.read.leased;
  if (!detail) co_return out;
  const result<lineage_reading> read = co_await ask<lineage_reading>(
      [&](auto answer) { queue.inspect_lineage(*x.lane, x.read.key, std::move(answer)); });
  // It may have stopped since its lane listed it.
  if (read) out["state"] = state_json(*read);
  co_return out;
}

task<response> list_actors(call& asked) {
  actor_filter filter{asked};
  if (auto& key = filter.lineages.key) key = co_await asked.lineage_named(key->value);
  boost::json::array actors = co_await shared_actors(asked.api, filter);
  std::vector<listed_lineage> lineages;
  std::size_t running = 0;
  for (const lane_policy& lane : filter.lanes) {
    lane_reading read = co_await read_lane(asked.api, lane.name, filter.lineages);
    running += read.running_lineages;
    for (lineage_vitals& each : read.lineages) lineages.push_back({&lane.name, std::move(each)});
    if (!filter.wants(actor_kind::lane)) continue;
    actors.push_back(actor_json(actor_kind::lane, read.actor, lane.name));
    if (filter.detail) actors.back().get_object()["state"] = state_json(read);
  }

  sort_lineages(lineages, filter.lineages.sort);
  const std::size_t end = std::min(lineages.size(), filter.offset + filter.limit);
  for (std::size_t at = filter.offset; at < end; ++at)
    actors.push_back(co_await lineage_actor_json(asked.api.queue(), lineages[at], filter.detail));
  boost::json::object out{{"lineages", running}, {"next", nullptr}};
  out["actors"] = std::move(actors);
  if (end < lineages.size()) out["next"] = std::to_string(end);
  co_return ok(out);
}

}  // namespace

void add_actor_routes(std::vector<route>& routes) {
  routes.push_back({"GET", "/v1/actors", scope::read, list_actors});
}

}  // namespace headway::http
