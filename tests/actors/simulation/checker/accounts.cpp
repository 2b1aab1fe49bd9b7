#include "tests/actors/simulation/checker/accounts.hpp"

namespace headway::sim {

void accounts::changed(const item* before, const item& after) {
  auto& totals = counted_[after.lane];
  if (!before) {
    if (after.live()) ++totals[total::queued];
    if (after.state == item_state::superseded) ++totals[total::superseded];
    return;
  }
  if (before->state == after.state) return;
  switch (after.state) {
    case item_state::completed:
      ++totals[total::completed];
      break;
    case item_state::failed:
      ++totals[total::failed];
      break;
    case item_state::skipped:
      ++totals[total::skipped];
      break;
    case item_state::retryable:
      ++totals[total::retried];
      break;
    case item_state::superseded:
      ++totals[after.reason == supersede_reason::duplicate ? total::deduplicated : total::superseded];
      break;
    case item_state::pending: {
      const bool standby_took_over = before->lease && after.receipts.back().reported != outcome::release;
      if (standby_took_over) ++totals[total::failed];
      if (standby_took_over || !before->live()) ++totals[total::reopened];
      break;
    }
    case item_state::processing:
    case item_state::parked:
      break;
  }
}

void accounts::moved_in(const item& x) {
  if (x.live()) ++counted_[x.lane][total::queued];
}

void accounts::answered(const result<rules::answer>& answer) {
  if (answer || answer.error().code != refusal_code::unavailable) --in_doubt_;
  if (!answer) return;
  auto& totals = counted_[answer->lane];
  if (answer->status == rules::enqueue_status::duplicate) ++totals[total::duplicate];
  if (answer->status == rules::enqueue_status::deduplicated) ++totals[total::deduplicated];
  if (answer->status == rules::enqueue_status::superseded && !answer->item) ++totals[total::superseded];
}

void accounts::check(findings& out, const lane_records& stored) const {
  std::int64_t doubt_left = in_doubt_;
  for (const auto& [lane, record] : stored) {
    const auto counted = counted_.contains(lane) ? counted_.at(lane) : per<total, std::int64_t>{};
    for (const auto& [which, name] : enumerators<total>) {
      const bool may_lack_an_item = which == total::duplicate || which == total::deduplicated ||
                                    (which == total::superseded && record.kind == lane_kind::publication);
      const std::int64_t excess = record.totals[which] - counted[which];
      out.require(
          excess == 0 || (may_lack_an_item && excess > 0 && excess <= doubt_left), "totals add up",
          fmt::format("{} in {} is {}, not {}", name, lane.value, record.totals[which], counted[which]));
      doubt_left -= excess;
    }
  }
}

void accounts::carry_over(const lane_records& stored) {
  for (const auto& [lane, record] : stored) counted_[lane] = record.totals;
  in_doubt_ = 0;
}

}  // namespace headway::sim
