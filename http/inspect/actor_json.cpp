#include "http/inspect/actor_json.hpp"

#include <algorithm>
#include <ranges>

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "actors/rules/schedule.hpp"
#include "store/base/overloaded.hpp"

namespace headway::http {
namespace {

constexpr std::size_t max_listed_commits = 20;

/// What `show` makes of the value, or null if there is none.
template <class T>
boost::json::value shown_or_null(const std::optional<T>& value, const auto& show) {
  return value ? boost::json::value(show(*value)) : boost::json::value();
}

boost::json::value time_or_null(std::optional<time_point> time) {
  return shown_or_null(time, [](time_point at) { return format_time(at); });
}

double fractional_ms(std::chrono::microseconds span) {
  return std::chrono::duration<double, std::milli>{span}.count();
}

boost::json::object leased_item_json(const lease_reading& lease, const item& x, const lane_policy& policy) {
  return {{"item", to_string(x.id)},
          {"lane", x.lane.value},
          {"key", x.key.value},
          {"worker", x.lease->worker},
          {"expires_in_ms", lease.expires_in.count()},
          {"runtime_left_ms", lease.runtime_left.count()},
          {"attempt", x.attempts},
          {"attempts_left", std::max(0, policy.max_attempts - x.attempts)},
          {"stale", std::ranges::count(lease.stale, x.id) > 0},
          {"cancelled", x.cancelled()}};
}

boost::json::object held_item_json(const item& x) {
  const overloaded spell{[](timestamp time) { return format_time(time); },
                         [](std::int64_t number) { return std::to_string(number); }};
  return {{"item", to_string(x.id)},
          {"state", name_of(x.state)},
          {"role", name_of(x.facts.role)},
          {"head", x.facts.head},
          {"version", shown_or_null(x.facts.version, [&](const auto& v) { return std::visit(spell, v); })},
          {"attempts", x.attempts},
          {"held_as", x.live() ? "live" : "mark"}};
}

}  // namespace

boost::json::object actor_json(actor_kind kind, const vitals& read, const std::optional<lane_name>& lane,
                               const std::optional<lineage_key>& key) {
  const auto text = [](const auto& name) { return name.value; };
  return {{"kind", name_of(kind)},           {"lane", shown_or_null(lane, text)},
          {"key", shown_or_null(key, text)}, {"mailbox", read.mailbox},
          {"handled", read.handled},         {"restarts", read.restarts},
          {"idle_ms", read.idle.count()}};
}

boost::json::object state_json(const supervisor_reading& read, std::span<const lane_policy> lanes,
                               const std::map<lane_name, duration>& timers) {
  boost::json::array leased;
  std::size_t members = 0;
  for (const lease_reading& lease : read.leases) {
    const auto policy = std::ranges::find(lanes, lease.lane, &lane_policy::name);
    if (policy == lanes.end()) continue;
    members += lease.members.size();
    for (const item_ptr& x : lease.members | std::views::take(max_listed - leased.size()))
      leased.push_back(leased_item_json(lease, *x, *policy));
  }
  boost::json::array budgets;
  for (const lane_policy& lane : lanes) {
    const auto timer = timers.find(lane.name);
    budgets.push_back(boost::json::object{
        {"lane", lane.name.value},
        {"max_attempts", lane.max_attempts},
        {"lease_ms", lane.lease.count()},
        {"retry_delay_ms", lane.retry_delay.count()},
        {"retry_delay_max_ms", lane.retry_delay_max.count()},
        {"next_timer_ms",
         timer == timers.end() ? boost::json::value() : boost::json::value(timer->second.count())}});
  }
  boost::json::object state{
      {"leases", read.lease_count}, {"leased_items", std::move(leased)}, {"budgets", std::move(budgets)}};
  if (members > max_listed || read.lease_count > read.leases.size()) state["leased_items_left_out"] = true;
  return state;
}

boost::json::object state_json(const writer_reading& read) {
  boost::json::object state{{"commits", read.commits}, {"decisions", read.decisions}};
  std::vector<commit_sample> by_time = read.recent;
  std::ranges::sort(by_time, {}, &commit_sample::took);
  if (!by_time.empty()) {
    state["recent_median_sync_ms"] = fractional_ms(by_time[by_time.size() / 2].took);
    state["recent_slowest_sync_ms"] = fractional_ms(by_time.back().took);
    state["recent_largest_commit"] = std::ranges::max(by_time, {}, &commit_sample::decisions).decisions;
  }
  boost::json::array& latest = state["latest_commits"].emplace_array();
  for (const commit_sample& each : read.recent | std::views::reverse | std::views::take(max_listed_commits))
    latest.push_back(boost::json::object{
        {"at", format_time(each.at)}, {"decisions", each.decisions}, {"sync_ms", fractional_ms(each.took)}});
  return state;
}

boost::json::object state_json(const lane_reading& read) {
  return {{"lineage_actors", read.running_lineages},
          {"lineages_with_work", read.lineages_with_work},
          {"oldest_ready_ms", shown_or_null(read.oldest_ready, [](duration age) { return age.count(); })},
          {"waiting_claims", read.waiting_claims},
          {"last_claim_at", time_or_null(read.last_claim_at)}};
}

boost::json::object state_json(const lineage_reading& read) {
  boost::json::object state{{"activity", name_of(read.activity)}, {"queued_requests", read.queued}};
  if (!read.state) return state;
  const lineage_record& record = read.state->record();
  state["live_items"] = record.live;
  state["stored_items"] = record.retained;
  if (const item_ptr turn = rules::next_in_turn(*read.state)) state["first_in_line"] = to_string(turn->id);
  if (record.next) state["due_at"] = format_time(record.next->due);
  if (read.state->policy().debounce > duration::zero())
    state["debounce_began_at"] = time_or_null(record.burst_began_at);
  if (record.greatest) {
    state["fence_revision"] = record.greatest->tuple.lease_revision;
    state["fence_generation"] = record.greatest->tuple.claim_generation;
    state["fence_published"] = record.greatest->published;
  }
  boost::json::array& held = state["items_in_memory"].emplace_array();
  for (const item_ptr& x : read.state->in_order().highest({}, max_listed)) held.push_back(held_item_json(*x));
  if (read.state->size() > max_listed) state["items_in_memory_left_out"] = true;
  return state;
}

}  // namespace headway::http
