#include "actors/rules/schedule.hpp"

#include <algorithm>
#include <tuple>

#include "actors/rules/coalescing/last_run.hpp"
#include "actors/rules/coalescing/sight.hpp"
#include "actors/rules/core/clock.hpp"
#include "actors/rules/publication/tuples.hpp"

namespace headway::rules {
namespace {

/// A covered item has the priority of the one that will run in its place.
duration priority_after_sweep(const lineage& state, const item_ptr& next) {
  const auto covered = state.publishes() ? std::nullopt : cover_of(state, next);
  return (covered ? covered->cover : next)->facts.priority;
}

std::optional<next_visit> fresh_visit(const lineage& state, time_point now) {
  if (state.in_order().first({trait::leased})) return std::nullopt;
  const item_ptr next = next_in_turn(state);
  const time_point ready = next ? ready_at(state, *next, now) : time_point::max();
  next_visit out{.due = ready, .ready_at = ready, .as_of = now};
  if (next) {
    out.place = state.in_order().first({trait::waiting})->arrival;
    out.debounced = ready > now && debounce_ends(state, *next, now) == ready;
    if (next->inherited_place < ready) out.waits_since = next->inherited_place;
    if (state.record().has_priorities) out.priority = priority_after_sweep(state, next);
    // Superseding waits for no lock.
    if (!next->facts.lock.empty() && !retirement_at_turn(state, next, now)) out.lock = next->facts.lock;
  }
  if (ready > now && !retirements(state, 1).empty()) {
    out.due = now;
    out.waits_since.reset();
    out.lock.clear();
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
  const time_point free = std::min(now, x.changed_at);
  return std::max({free, delay_ends(x, now).value_or(free), debounce_ends(state, x, now).value_or(free)});
}

time_point place_in_queue(const lineage& state, const item& x, time_point now) {
  return std::min(ready_at(state, x, now), x.inherited_place.value_or(time_point::max()));
}

void pass_on_place(lineage_edit& next, const retirement& done) {
  const item_ptr heir = done.cover && done.retired->waiting() ? next.state().latest(*done.cover) : nullptr;
  if (!heir || !heir->waiting()) return;
  const time_point place = place_in_queue(next.state(), *done.retired, next.now());
  if (place >= place_in_queue(next.state(), *heir, next.now())) return;
  item x = *heir;
  x.inherited_place = place;
  next.put(heir, std::move(x));
}

std::vector<retirement> retirements(const lineage& state, std::size_t limit) {
  return state.publishes() ? find_redundant(state, limit).eligible : covered_items(state, limit);
}

std::optional<retirement> retirement_at_turn(const lineage& state, const item_ptr& turn, time_point now) {
  if (auto cover = cover_of(state, turn)) return cover;
  if (auto closed = outrun_by_close(state, turn)) return closed;
  return ready_at(state, *turn, now) <= now ? repetition_of(state, turn) : std::nullopt;
}

std::optional<retirement> staleness_of(const lineage& state, const item_ptr& leased) {
  if (leased->facts.once) return std::nullopt;
  if (!state.publishes()) return cover_of(state, leased);
  return leased->publishes && below_fence(state, *leased->publishes) ? redundancy_of(state, leased)
                                                                     : std::nullopt;
}

std::optional<next_visit> next_visit_of(const lineage& state, time_point now) {
  const lineage_record& record = state.record();
  const std::optional<next_visit>& old = record.next;
  // Where only the record was loaded, to add behind items that are ready, those still go first.
  std::optional<next_visit> fresh = state.is_whole() ? fresh_visit(state, now) : old;
  if (fresh) {
    fresh->group = record.group;
    fresh->waiting = record.group.empty() ? 0 : record.waiting;
  }
  if (!fresh || !old || old->as_of > now) return fresh;

  if (fresh->due <= now) fresh->due = std::min(fresh->due, old->due);

  // A next visit that says the same is not written again.
  fresh->as_of = old->as_of;
  if (fresh != old) fresh->as_of = now;
  return fresh;
}

}  // namespace headway::rules
