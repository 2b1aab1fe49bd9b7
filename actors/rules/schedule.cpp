#include "actors/rules/schedule.hpp"

#include <algorithm>
#include <tuple>

#include "actors/rules/publication/tuples.hpp"

namespace headway::rules {
namespace {

/// A wait that began later than now was measured on a clock that has since been set back. It ends
/// at once, since it might otherwise last for years. A small correction only lengthens it.
bool clock_went_back(time_point began, time_point now) {
  return began > now + std::chrono::minutes{1};
}

std::optional<next_visit> fresh_visit(const lineage& state, time_point now) {
  if (state.in_order().first({trait::leased})) return std::nullopt;
  const item_ptr next = next_in_turn(state);
  const time_point ready = next ? ready_at(state, *next, now) : time_point::max();
  next_visit out{.due = ready, .ready_at = ready, .as_of = now};
  if (next) {
    out.place = state.in_order().first({trait::waiting})->arrival;
    out.debounced = ready > now && debounce_ends(state, *next, now) == ready;
  }
  if (ready > now && !retirements(state, 1).empty()) {
    out.due = now;
    // The first item will probably be superseded, so the last is the better guess at what will run.
    if (next) out.ready_at = ready_at(state, *state.in_order().last({trait::waiting}), now);
  }
  if (out.due == time_point::max()) return std::nullopt;
  return out;
}

}  // namespace

std::optional<time_point> delay_ends(const item& x, time_point now) {
  return clock_went_back(x.changed_at, now) ? std::nullopt : x.not_before;
}

std::optional<time_point> debounce_ends(const lineage& state, const item& x, time_point now) {
  const lane_policy& policy = state.policy();
  const lineage_record& record = state.record();
  if (x.facts.role != item_role::replaceable || policy.debounce == duration::zero() ||
      !record.burst_began_at || clock_went_back(record.burst_last_at, now))
    return std::nullopt;
  return std::min(record.burst_last_at + policy.debounce, *record.burst_began_at + policy.debounce_max);
}

time_point ready_at(const lineage& state, const item& x, time_point now) {
  const time_point free = std::min(now, std::max(x.changed_at, state.record().free_since));
  return std::max({free, delay_ends(x, now).value_or(free), debounce_ends(state, x, now).value_or(free)});
}

std::vector<retirement> retirements(const lineage& state, std::size_t limit) {
  return state.publishes() ? find_redundant(state, limit).eligible : covered_items(state, limit);
}

std::optional<retirement> staleness_of(const lineage& state, const item_ptr& leased) {
  if (!state.publishes()) return cover_of(state, leased);
  return leased->publishes && below_fence(state, *leased->publishes) ? redundancy_of(state, leased)
                                                                     : std::nullopt;
}

std::optional<next_visit> next_visit_of(const lineage& state, time_point now) {
  std::optional<next_visit> fresh = fresh_visit(state, now);
  const std::optional<next_visit>& old = state.record().next;
  if (!fresh || !old || old->as_of > now) return fresh;

  if (fresh->due <= now && std::tie(old->due, old->place) < std::tie(fresh->due, fresh->place))
    std::tie(fresh->due, fresh->place) = std::tie(old->due, old->place);
  if (fresh->ready_at <= now) fresh->ready_at = std::min(fresh->ready_at, old->ready_at);

  // A next visit that says the same is not written again.
  fresh->as_of = old->as_of;
  if (fresh != old) fresh->as_of = now;
  return fresh;
}

}  // namespace headway::rules
