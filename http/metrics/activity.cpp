#include "http/metrics/activity.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace headway::http {
namespace {

using namespace std::chrono_literals;

int one_if_waiting(const item_ptr& x) {
  return x && x->waiting() ? 1 : 0;
}

}  // namespace

activity_step activity_in(const lane_record& lane) {
  return {lane.totals, lane.depth[item_state::pending] + lane.depth[item_state::retryable]};
}

activity_step activity_in(const store::lineage_change& change) {
  activity_step done{change.totals};
  if (change.departs) done.waiting = (change.after ? change.after->waiting : 0) - change.before->waiting;
  for (const store::item_change& each : change.items)
    done.waiting += one_if_waiting(each.after) - (each.changes_lane() ? 0 : one_if_waiting(each.before));
  return done;
}

bool activity_log::is_period(duration period) {
  return period > 0s && period <= max_period && period % (period > 1h ? 60min : 5min) == 0s;
}

void activity_log::restore(const chart_hour& stored) {
  for (const auto& [at, step] : stored.steps) slots_[std::chrono::floor<std::chrono::seconds>(at)] = step;
}

void activity_log::add(const activity_step& done, time_point at) {
  if (done == activity_step{}) return;
  slots_[std::chrono::sys_seconds{at.time_since_epoch() / resolution * resolution}].append(done);
  changed_.insert(std::chrono::floor<std::chrono::hours>(at));
}

activity_chart activity_log::chart(duration period, std::int64_t waiting, time_point now) const {
  // Steps begin on round times, so that a finished one reads the same at every refresh.
  const duration step = period / chart_steps;
  activity_chart out{step, time_point{(now.time_since_epoch() / step + 1) * step}};
  out.steps.resize(chart_steps);
  time_point start = out.until;
  auto slot = slots_.rbegin();
  for (auto& each : std::views::reverse(out.steps)) {
    activity_step during;
    for (start -= step; slot != slots_.rend() && slot->first >= start; ++slot) {
      const activity_step later = std::exchange(during, {});
      during.append(slot->second);
      during.append(later);
    }
    const std::int64_t at_end = std::exchange(waiting, waiting - during.waiting);
    each = {during.totals, std::max<std::int64_t>(at_end, 0),
            std::max<std::int64_t>(waiting + during.peak, 0)};
  }
  return out;
}

std::map<activity_log::hour, activity_log::slots> activity_log::take_changed(time_point now) {
  const hour present = std::chrono::floor<std::chrono::hours>(now);
  for (; !slots_.empty() && slots_.begin()->first < present - max_period; slots_.erase(slots_.begin()))
    changed_.insert(std::chrono::floor<std::chrono::hours>(slots_.begin()->first));
  const std::chrono::sys_seconds from = std::exchange(merged_until_, present - 2h);
  for (auto each = slots_.lower_bound(from); each != slots_.end() && each->first < merged_until_;) {
    const auto minute = std::chrono::floor<std::chrono::minutes>(each->first);
    if (minute == each->first) {
      ++each;
      continue;
    }
    slots_[minute].append(each->second);
    changed_.insert(std::chrono::floor<std::chrono::hours>(minute));
    each = slots_.erase(each);
  }
  std::map<hour, slots> out;
  for (const hour each : std::exchange(changed_, {}))
    out[each] = {slots_.lower_bound(each), slots_.lower_bound(each + 1h)};
  return out;
}

}  // namespace headway::http
