// Figures over time: for Prometheus, and for the console's charts.
#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/engine/item_json.hpp"
#include "http/inspect/routes.hpp"
#include "http/metrics/exposition.hpp"
#include "store/ledger.hpp"

namespace headway::http {
namespace {

task<response> get_metrics(call& asked, const metrics& counted) {
  const engine& queue = asked.api.queue();
  const std::vector<lane_policy> lanes = lanes_in_view(asked);
  const std::shared_ptr<const shaping_book> shaping = asked.api.shaping();
  const auto records = co_await read_lane_records(asked.api);
  const lease_query no_leases;
  const lineage_query no_lineages;
  const group_query no_groups;
  supervisor_reading locks = co_await read_supervisor(asked.api, no_leases);
  scrape read;
  for (const lane_policy& policy : lanes) {
    const lane_name& name = policy.name;
    scrape::lane& lane = read.lanes[name];
    lane.configured = policy.configured;
    lane.locked_out = locks.locked_out[name];
    lane.stored = records.at(name);
    lane_reading live = co_await read_lane(asked.api, name, no_lineages);
    lane.live = std::move(live);
    const groups_reading groups = co_await read_groups(asked.api, name, lane.stored, no_groups);
    lane.limited = groups.limited;
    if (const auto own = shaping->find(name); own != shaping->end())
      for (const event_rule& rule : own->second.event_rules)
        lane.rule_matches.emplace_back(rule.name, rule.matches->load());
    lane.away_since =
        asked.api.outages().find(name).transform([](const rules::outage& x) { return x.since; });
    if (const auto trouble = asked.api.outages().trouble_in(name); trouble && !trouble->source.empty()) {
      lane.unwritten_since = trouble->since;
      lane.unwritten_source = trouble->source;
      lane.lacked_permission = trouble->needs;
    }
  }
  read.space = must(co_await asked.api.read([&](store::view&) { return queue.store().space(); }));
  read.space.used += store::room_promised(records);
  if (!asked.caller.lanes) read.recovery = asked.api.recovery().read();
  read.now = queue.now();
  co_return metrics_response(exposition(counted, read));
}

boost::json::object chart_json(const activity_chart& chart) {
  const auto series = [&](const auto& value_in) {
    boost::json::array values;
    for (const auto& step : chart.steps)
      values.push_back(step ? boost::json::value(value_in(*step)) : boost::json::value());
    return values;
  };
  boost::json::object totals;
  for (const auto& each : enumerators<total>)
    totals[each.second] = series([&](const activity_step& step) { return step.totals[each.first]; });
  return {{"step_ms", chart.step.count()},
          {"until", format_time(chart.until)},
          {"totals", std::move(totals)},
          {"waiting", series([](const activity_step& step) { return step.peak; })}};
}

task<response> get_activity(call& asked, const metrics& counted) {
  asked.expect_query({"period"});
  const duration period = parse_duration(asked.parameter("period").value_or("5m")).value_or(duration{});
  if (!activity_log::is_period(period))
    fields::reject("period", "must be a multiple of 5m up to 1h, or of 1h up to 7d");
  const lane_name& lane = asked.lane->name;
  const std::int64_t waiting = activity_in((co_await read_lane_records(asked.api)).at(lane)).waiting;
  co_return ok(chart_json(counted.history.chart(lane, period, waiting, wall_time())));
}

}  // namespace

void add_metrics_routes(std::vector<route>& routes, std::shared_ptr<const metrics> counted) {
  routes.push_back(
      {"GET", "/metrics", scope::metrics, [counted](call& asked) { return get_metrics(asked, *counted); }});
  routes.push_back({"GET", "/v1/lanes/{lane}/activity", scope::read,
                    [counted](call& asked) { return get_activity(asked, *counted); }});
}

}  // namespace headway::http
