// A leased item makes progress, and its lease ends: by its worker's report, or by expiring.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/apply.hpp"
#include "actors/rules/coalescing/last_run.hpp"
#include "actors/rules/coalescing/live_head.hpp"
#include "actors/rules/handover.hpp"
#include "actors/rules/progress.hpp"
#include "actors/rules/publication/arrival.hpp"
#include "actors/rules/publication/tuples.hpp"
#include "actors/rules/schedule.hpp"
#include "store/base/bounded.hpp"

namespace headway::rules {
namespace {

constexpr std::size_t max_receipts = 64;

std::unexpected<refusal> lease_has_ended(item_id id) {
  return refuse(refusal_code::lease_lost, fmt::format("the lease on item {} has ended", to_string(id)));
}

void fail_attempt(lineage_edit& next, item& x, cause why, std::optional<duration> again_in) {
  if (x.facts.once) again_in.reset();
  next.move(x, again_in ? item_state::retryable : item_state::failed, why, x.error);
  next.count(again_in ? total::retried : total::failed);
  if (again_in > duration::zero()) x.not_before = next.now() + *again_in;
}

void complete(lineage_edit& next, item& x, verdict found) {
  x.ever_completed = true;
  next.move(x, item_state::completed, cause::reported, x.error);
  x.found = found;
  next.count(total::completed);
  if (x.facts.ordered()) complete_run(next, x);
  if (x.publishes) next.record().published_revision = x.publishes->lease_revision;
  if (auto& greatest = next.record().greatest; greatest && greatest->tuple == x.publishes)
    greatest = {greatest->tuple, x.id, true};
}

/// Lets the fresher artifact that came during the lease have its turn.
void take_standby(lineage_edit& next, item& x) {
  std::optional<artifact> fresher = std::exchange(x.standby, std::nullopt);
  if (!fresher) return;
  if (x.cancelled()) {
    x.payload = std::move(*fresher);
    return;
  }
  const bool reopens = x.state == item_state::failed && !below_fence(next.state(), *x.publishes) &&
                       !is_published(next.state(), *x.publishes);
  if (!x.live() && !reopens) return;
  replace_artifact(next, x, std::move(*fresher));
}

answer end_lease(lineage_edit& next, const item_ptr& held, item x, receipt ending) {
  take_standby(next, x);
  ending.result = x.state;
  append_within(max_receipts, x.receipts, std::move(ending));
  next.record().free_since = next.now();
  return {.item = next.put(held, std::move(x))};
}

answer end_cancelled(lineage_edit& next, const item_ptr& held, item x, receipt ending) {
  next.fail_by_hand(x);
  return end_lease(next, held, std::move(x), std::move(ending));
}

void apply_outcome(lineage_edit& next, item& x, const report& said) {
  switch (said.reported) {
    case outcome::completed:
      complete(next, x, said.found);
      break;
    case outcome::skipped:
      next.skip(x, cause::reported, x.error);
      x.skipped_for = said.skipped_for;
      break;
    case outcome::retry:
      fail_attempt(next, x, cause::reported,
                   said.next_attempt_in && said.retry_in ? said.retry_in : said.next_attempt_in);
      break;
    case outcome::failed:
      fail_attempt(next, x, cause::reported, std::nullopt);
      break;
    case outcome::release:
    case outcome::park:
      --x.attempts;
      next.move(x, said.reported == outcome::park ? item_state::parked : item_state::pending, cause::reported,
                said.error);
      if (x.waiting() && said.retry_in > duration::zero()) x.not_before = next.now() + *said.retry_in;
      break;
    case outcome::superseded:
      std::unreachable();
  }
}

std::string why_it_expired(const lineage_edit& next, const lease_terms& lease) {
  const duration longest = next.state().policy().max_runtime;
  return next.now() >= lease.since + longest
             ? fmt::format("the lease reached the lane's max_runtime of {}", format_duration(longest))
             : "the lease expired before its worker reported";
}

std::optional<retirement> retirement_by(const lineage& state, const item_ptr& held, const report& said) {
  if (state.publishes())
    return said.reported == outcome::completed ? std::nullopt : staleness_of(state, held);
  const auto cover = said.reported == outcome::superseded ? staleness_of(state, held) : std::nullopt;
  const bool in_doubt =
      cover && said.checked && (said.checked->failed || has_live_head(state, *cover, *said.checked));
  return in_doubt ? std::nullopt : cover;
}

}  // namespace

result<answer> apply(lineage_edit& next, const report& asked) {
  const item_ptr held = next.state().leased_under(asked.token, asked.id);
  if (!held || held->ending == lease_ending::expired) return lease_has_ended(asked.id);

  item x = *held;
  const receipt ending{.token = asked.token, .reported = asked.reported, .singly = asked.singly};
  add_progress(next, x, asked.said);
  if (x.cancelled()) {
    if (!asked.error.empty()) x.error = asked.error;
    return end_cancelled(next, held, std::move(x), ending);
  }
  // An attempt that ends without saying anything must not be given an earlier one's error.
  const bool attempted = asked.reported == outcome::completed || asked.reported == outcome::retry ||
                         asked.reported == outcome::failed || asked.reported == outcome::skipped;
  if (attempted || !asked.error.empty()) x.error = asked.error;
  if (const auto stale = retirement_by(next.state(), held, asked)) {
    next.supersede(x, *stale);
  } else if (x.facts.once && (asked.reported == outcome::superseded || asked.reported == outcome::park)) {
    if (asked.error.empty())
      x.error = fmt::format("its worker gave it up, and reported {}", name_of(asked.reported));
    fail_attempt(next, x, cause::reported, std::nullopt);
  } else if (asked.reported == outcome::superseded) {
    return refuse(
        refusal_code::not_covered,
        fmt::format("nothing newer is known to cover item {}; finish it or release it", to_string(x.id)));
  } else {
    apply_outcome(next, x, asked);
  }
  if (asked.result)
    if (auto sent = hand_over_result(next, x, *asked.result); !sent) return std::unexpected{sent.error()};
  // A release gives the attempt back, so the forced one is still to come.
  x.forced = x.forced && asked.reported == outcome::release;
  return end_lease(next, held, std::move(x), ending);
}

result<answer> apply(lineage_edit& next, const note_progress& asked) {
  const item_ptr held = next.state().leased_under(asked.token, asked.id);
  if (!held) return lease_has_ended(asked.id);
  item x = *held;
  add_progress(next, x, asked.said);
  if (x != *held) next.put(held, std::move(x));
  return answer{};
}

result<answer> apply(lineage_edit& next, const expire& asked) {
  const item_ptr held = next.state().leased_under(asked.token, asked.id);
  if (!held) return lease_has_ended(asked.id);

  item x = *held;
  add_progress(next, x, asked.said);
  if (x.ending == lease_ending::none) {
    x.ending = lease_ending::expired;
    x.error = why_it_expired(next, *x.lease);
    if (asked.may_still_run) next.remark(x, cause::expired, x.error);
  }
  if (asked.may_still_run) return answer{.item = x == *held ? held : next.put(held, std::move(x))};
  if (x.cancelled()) return end_cancelled(next, held, std::move(x), {.token = asked.token});
  x.forced = false;
  if (const auto stale = next.state().publishes() ? staleness_of(next.state(), held) : std::nullopt) {
    next.remark(x, cause::expired);
    next.supersede(x, *stale);
  } else {
    fail_attempt(next, x, cause::expired,
                 asked.attempts_remain ? std::optional{duration::zero()} : std::nullopt);
  }
  return end_lease(next, held, std::move(x), {.token = asked.token});
}

}  // namespace headway::rules
