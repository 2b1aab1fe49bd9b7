#include "http/metrics/activity.hpp"

#include <algorithm>

namespace headway::http {
namespace {

std::int64_t tick_of(time_point time) {
  return time.time_since_epoch() / activity_log::resolution;
}

int one_if_waiting(const item_ptr& x) {
  return x && x->waiting() ? 1 : 0;
}

void add_totals(per<total, std::int64_t>& to, const per<total, std::int64_t>& more) {
  std::ranges::transform(to.values, more.values, to.values.begin(), std::plus{});
}

}  // namespace

void activity_log::add(const store::lineage_change& change, time_point now) {
  const std::int64_t tick = tick_of(now);
  const std::scoped_lock lock{mutex_};
  slot& current = ring_.at(static_cast<std::size_t>(tick) % ring_.size());
  if (current.tick != tick) current = {tick};
  add_totals(current.totals, change.totals);
  for (const store::item_change& each : change.items)
    current.waiting_change += one_if_waiting(each.after) - one_if_waiting(each.before);
}

activity_chart activity_log::chart(duration period, std::int64_t waiting, time_point now) const {
  // Steps begin on round times, so that a finished one reads the same at every refresh.
  const std::int64_t ticks_per_step = period / min_period;
  std::int64_t tick = (tick_of(now) / ticks_per_step + 1) * ticks_per_step;
  activity_chart out{resolution * ticks_per_step, time_point{resolution * tick}};
  out.steps.resize(chart_steps);

  const std::scoped_lock lock{mutex_};
  for (auto step = out.steps.rbegin(); step != out.steps.rend() && tick > tick_of(began_); ++step) {
    *step = {.waiting = std::max<std::int64_t>(waiting, 0)};
    for (const std::int64_t first = tick - ticks_per_step; tick > first;) {
      const slot& past = ring_.at(static_cast<std::size_t>(--tick) % ring_.size());
      if (past.tick != tick) continue;
      add_totals((*step)->totals, past.totals);
      waiting -= past.waiting_change;
    }
  }
  return out;
}

}  // namespace headway::http
