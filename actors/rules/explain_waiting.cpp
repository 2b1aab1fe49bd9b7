// Why an item has not run yet.
#include <utility>

#include <fmt/format.h>

#include "actors/rules/coalescing/last_run.hpp"
#include "actors/rules/coalescing/sight.hpp"
#include "actors/rules/core/clock.hpp"
#include "actors/rules/explain.hpp"
#include "actors/rules/explain_parts.hpp"
#include "actors/rules/publication/tuples.hpp"
#include "actors/rules/schedule.hpp"
#include "store/base/text.hpp"

namespace headway::rules {

explanation explainer::why_waiting(const item_ptr& x) const {
  using enum explanation_code;
  if (!state_.policy().configured)
    return {not_configured,
            "Waits in a lane that is no longer configured. Configure it again, or use `headway move`."};
  if (const auto cover = state_.publishes() ? redundancy_of(state_, x) : cover_of(state_, x))
    return {covered, fmt::format("Will be superseded {}.", grounds(cover->successor, cover->reason)),
            cover->successor};
  if (const auto closed = outrun_by_close(state_, x))
    return {covered, fmt::format("Will be superseded {}.", grounds(closed->successor, closed->reason)),
            closed->successor};
  if (const auto repeat = next_in_turn(swept_) == x ? repetition_of(swept_, x) : std::nullopt)
    return {covered, fmt::format("Will be superseded {}.", grounds(repeat->successor, repeat->reason)),
            repeat->successor};
  if (lane_.paused) return {paused, "Waits for its lane, which is paused, to be resumed."};
  if (const item_ptr busy = state_.in_order().first({trait::leased}))
    return {lease, fmt::format("Waits for {} to finish: a lineage runs one item at a time.", name(busy->id)),
            busy->id};
  if (const item_ptr turn = next_in_turn(swept_); turn && turn->id != x->id) {
    const bool overtakes = state_.place_of(*turn) > state_.place_of(*x);
    return {earlier_item,
            fmt::format("Waits for {}, which {}.", name(turn->id),
                        overtakes ? "arrived later but is older, and so goes first" : "is before it"),
            turn->id};
  }
  if (ready_at(state_, *x, lane_.now) > lane_.now) return why_not_ready(*x);
  if (lane_.blocked) return why_limited(*lane_.blocked);
  return why_locked(*x).value_or(why_unclaimed(*x));
}

std::string explainer::lock_at_turn() const {
  const item_ptr turn = next_in_turn(swept_);
  return turn ? turn->facts.lock : "";
}

std::optional<explanation> explainer::why_locked(const item& x) const {
  if (!lane_.lock || lane_.lock->name != x.facts.lock) return std::nullopt;
  const auto waits = [&](const std::string& which, std::optional<item_id> other = {}) {
    return explanation{explanation_code::locked,
                       fmt::format(R"(Waits for the lock "{}", {}.)", x.facts.lock, which), other};
  };
  if (const item_ptr& holder = lane_.lock->holder) {
    if (!lane_.may_name(holder->lane)) return waits("which an item of another lane holds");
    return waits(
        fmt::format("which item {} ({} in lane {}) has held for {}", to_string(holder->id), holder->key.value,
                    holder->lane.value, in_seconds(lane_.now - holder->lease->since)),
        holder->id);
  }
  const auto& first = lane_.lock->first;
  if (!first || *first == std::pair{x.lane, x.key}) return std::nullopt;
  if (!lane_.may_name(first->first)) return waits("which is kept for an item of another lane");
  return waits(fmt::format("which is kept for {} in lane {}, whose place is earlier", first->second.value,
                           first->first.value));
}

explanation explainer::why_limited(const blockage& by) const {
  using enum explanation_code;
  const std::string whose = by.of_lane ? "its lane" : fmt::format(R"(its group "{}")", state_.record().group);
  const std::string left = in_seconds(by.until.value_or(lane_.now) - lane_.now);
  switch (by.kind) {
    case limit_kind::paused:
      return {paused, fmt::format("Waits for {}, which is paused, to be resumed.", whose)};
    case limit_kind::held:
      return {held, fmt::format("Waits {} more: a worker has put {} on hold.", left, whose), {}, by.until};
    case limit_kind::max_running:
      return {max_running, fmt::format("Waits for a run to end: {} is at its max_running.", whose)};
    case limit_kind::rate:
      return {
          rate, fmt::format("Waits at least {} more: {} has used up its rate.", left, whose), {}, by.until};
  }
  std::unreachable();
}

explanation explainer::why_not_ready(const item& x) const {
  using enum explanation_code;
  const time_point ready = ready_at(state_, x, lane_.now);
  const std::string left = in_seconds(ready - lane_.now);
  if (delay_ends(x, lane_.now) != ready)
    return {debounce,
            fmt::format("Waits {} more for the debounce, in case another push follows.", left),
            {},
            ready};
  if (!x.history.empty() && x.history.back().why == cause::awaited_forge)
    return {
        forge_away,
        fmt::format("Waits for the forge's API to say whether it is a stranger's, and asks again in {}: {}.",
                    left, x.history.back().note),
        {},
        ready};
  if (x.state == item_state::retryable)
    return {retry_delay,
            fmt::format("Waits {} more to be retried, after attempt {} of {} failed.", left, x.attempts,
                        state_.policy().max_attempts),
            {},
            ready};
  const std::string_view who = came_by(x, cause::reported) ? "worker" : "sender";
  return {deferred, fmt::format("Waits {} more, as its {} asked.", left, who), {}, ready};
}

explanation explainer::why_unclaimed(const item& x) const {
  using enum explanation_code;
  if (const auto& away = lane_.away; away && lane_.running == 0)
    return {
        bot_away,
        fmt::format("Waits for the bot, which has been away for {}: {}. The next try is in {}.",
                    in_seconds(lane_.now - away->since), away->cause, in_seconds(away->next_try - lane_.now)),
        {},
        away->next_try};
  const std::string ready = "Ready for " + in_seconds(lane_.now - ready_at(state_, x, lane_.now));
  if (lane_.waiting_claims == 0 && lane_.running > 0)
    return {busy_workers, fmt::format("{}, and waits for a free worker: the lane has {} running.", ready,
                                      counted(lane_.running, "item"))};
  if (lane_.waiting_claims > 0 || lane_.last_claim > lane_.now - worker_silence)
    return {next_claim, ready + ", and waits for a worker's next claim."};
  return {no_worker, fmt::format("{}, but no worker has asked this lane for work {}.", ready,
                                 lane_.last_claim ? "in " + in_seconds(lane_.now - *lane_.last_claim)
                                                  : "since the server started")};
}

}  // namespace headway::rules
