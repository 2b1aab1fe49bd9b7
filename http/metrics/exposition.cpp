#include "http/metrics/exposition.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "http/metrics/samples.hpp"

namespace headway::http {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;

constexpr per<total, const char*> total_help{{
    "New items.",
    "Deliveries that were known already.",
    "Finished items made pending again.",
    "Publications of a tuple that had one already.",
    "Items retired by something newer.",
    "Items done or published.",
    "Attempts that ended in a retry.",
    "Items that failed for good or were cancelled.",
    "Items for which there was nothing to do, or that were a stranger's.",
}};

void add_lane(std::vector<MetricFamily>& to, const lane_name& name, const scrape::lane& lane, time_point now,
              time_point started_at) {
  using seconds = std::chrono::duration<double>;
  const auto seconds_since = [now](time_point then) { return std::max(0.0, seconds{now - then}.count()); };
  const label_list labels{{"lane", name.value}};
  for (const auto& [which, word] : enumerators<total>)
    add_sample(to, fmt::format("headway_{}_total", word), total_help[which], labels,
               lane.stored.totals[which]);
  for (const auto& [state, word] : enumerators<item_state>)
    add_sample(to, "headway_items", "Items in the store.", {labels.front(), {"state", std::string{word}}},
               lane.stored.depth[state]);
  add_sample(to, "headway_oldest_ready_seconds", "How long the next item has been ready.", labels,
             seconds{lane.live.oldest_ready.value_or(duration{})}.count());
  add_sample(to, "headway_stranded_items", "Unfinished items of a lane that is no longer configured.", labels,
             lane.configured ? 0 : activity_in(lane.stored).waiting + lane.stored.depth[item_state::parked]);
  add_sample(to, "headway_lane_paused", "1 while the lane is paused.", labels, lane.stored.paused);
  add_sample(to, "headway_waiting_claims", "Workers that wait for work.", labels, lane.live.waiting_claims);
  add_sample(to, "headway_last_claim_age_seconds", "Since the last claim, or else the server's start.",
             labels, seconds_since(lane.live.last_claim_at.value_or(started_at)));
  add_sample(to, "headway_forward_outage_seconds", "How long the lane's bot has been away; 0 if it is not.",
             labels, seconds_since(lane.away_since.value_or(now)));
  add_sample(to, "headway_forge_trouble_seconds",
             "How long the lane has been unable to write to a forge, or 0.",
             {labels.front(), {"source", lane.unwritten_source}, {"needs", lane.lacked_permission}},
             seconds_since(lane.unwritten_since.value_or(now)));
  add_sample(to, "headway_lineage_actors", "Lineage actors in memory.", labels, lane.live.running_lineages);
  for (const auto& [kind, name] : enumerators<limit_kind>)
    add_sample(to, "headway_limited_items", "Waiting items whose group or lane is at a limit.",
               {labels.front(), {"limit", std::string{name}}}, lane.limited[kind]);
  add_sample(to, "headway_locked_items", "Items that wait for a lock which another holds.", labels,
             lane.locked_out);
  for (const auto& [rule, count] : lane.rule_matches)
    add_sample(to, "headway_rule_matches_total", "Webhooks that a rule matched.",
               {labels.front(), {"rule", rule}}, count);
}

}  // namespace

std::string exposition(const metrics& counted, const scrape& read) {
  std::vector<MetricFamily> families;
  for (const auto& [name, lane] : read.lanes) add_lane(families, name, lane, read.now, counted.started_at());
  add_sample(families, "headway_store_used_bytes", "What the store holds, or keeps for items to run.", {},
             read.space.used);
  add_sample(families, "headway_store_limit_bytes", "The use at which new work is refused.", {},
             read.space.limit);

  for (const auto& [which, chore] : read.recovery) {
    const label_list labels{{"source", which.first}, {"kind", std::string{name_of(which.second)}}};
    add_sample(families, "headway_recovered_total", "Missed webhooks that were fetched or made up for.",
               labels, chore.recovered);
    add_sample(families, "headway_unrecoverable_total", "Missed webhooks that the forge has not kept whole.",
               labels, chore.unrecoverable);
    add_sample(families, "headway_recovery_failing_seconds",
               "How long each pass has met a fault; 0 if the last did not.", labels,
               std::chrono::duration<double>{read.now - chore.failing_since.value_or(read.now)}.count());
  }
  const auto names_another_lane = [&](const ClientMetric::Label& label) {
    return label.name == "lane" && !read.lanes.contains({label.value});
  };
  for (MetricFamily& family : counted.collect()) {
    std::erase_if(family.metric, [&](const ClientMetric& each) {
      return std::ranges::any_of(each.label, names_another_lane);
    });
    families.push_back(std::move(family));
  }
  return prometheus::TextSerializer{}.Serialize(families);
}

response metrics_response(std::string text) {
  return {200, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, std::move(text)};
}

}  // namespace headway::http
