#include "actors/rules/turns/limiter.hpp"

#include <algorithm>

namespace headway::rules {

std::optional<blockage> limiter::blocks(time_point now) const {
  if (in_force_.paused == true) return blockage{limit_kind::paused};
  if (record_.held_until > now) return blockage{limit_kind::held, record_.held_until};
  if (in_force_.max_running && running >= *in_force_.max_running) return blockage{limit_kind::max_running};
  const time_point allowed = record_.rate_used_until - (burst() - 1) * interval();
  if (in_force_.rate && allowed > now) return blockage{limit_kind::rate, allowed};
  return std::nullopt;
}

void limiter::charge(time_point now) {
  if (in_force_.rate) record_.rate_used_until = std::max(record_.rate_used_until, now) + interval();
}

void limiter::refund() {
  if (record_.rate_used_until != time_point{}) record_.rate_used_until -= interval();
}

void limiter::restore(const limit_record& stored, time_point now) {
  record_ = stored;
  in_force_ = stored.overrides.over(configured_);
  follow_clock(now);
}

void limiter::follow_clock(time_point now) {
  record_.held_until = std::min(record_.held_until, now + max_hold);
  record_.rate_used_until = std::min(record_.rate_used_until, now + burst() * interval());
  for (time_point* each : {&record_.held_until, &record_.rate_used_until})
    if (*each <= now) *each = {};
}

/// Rounded up, and short enough that a whole burst of them is still a time.
time_point::duration limiter::interval() const {
  if (!in_force_.rate) return {};
  const time_point::duration per = in_force_.rate->per;
  const time_point::duration each{(per.count() + in_force_.rate->count - 1) / in_force_.rate->count};
  return std::min(each, time_point::duration{std::chrono::years{100'000}} / burst());
}

}  // namespace headway::rules
