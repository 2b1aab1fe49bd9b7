// A lineage takes in its namesake of another lane, and goes on as if both lanes had been one.
#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/apply.hpp"
#include "actors/rules/publication/arrival.hpp"
#include "actors/rules/result_keys.hpp"

namespace headway::rules {
namespace {

/// A serial from when the last run was handed out. A repeat was not, but came after the run that it repeats.
serial last_run_began(const lineage& state) {
  const item_ptr last = state.last_run();
  if (last && last->lease) return greatest;
  const serial arrival = state.record().last_run.value_or(latest_run{}).arrival;
  return last && last->issued ? std::max(arrival, last->issued->lease_revision) : arrival;
}

void merge_runs(lineage_record& ours, const lineage_record& theirs, bool theirs_ran_last) {
  const lineage_record& later = theirs_ran_last ? theirs : ours;
  const bool later_has_heads = (later.last_run && later.last_run->completed) ||
                               !later.completed_heads.empty() || !later.completed_head.empty();
  if (theirs_ran_last == later_has_heads)
    std::tie(ours.completed_heads, ours.completed_head) =
        std::tie(theirs.completed_heads, theirs.completed_head);
  if (theirs_ran_last) ours.last_run = theirs.last_run;
  if (theirs.settled && (!ours.settled || ours.settled->asked_at < theirs.settled->asked_at))
    ours.settled = theirs.settled;
}

void merge_fences(lineage_record& ours, const lineage_record& theirs) {
  const auto height = [](const fence& x) {
    return std::tuple{x.tuple, x.published, x.skipped, x.item.has_value()};
  };
  if (ours.greatest.transform(height) < theirs.greatest.transform(height)) ours.greatest = theirs.greatest;
  ours.published_revision = std::max(ours.published_revision, theirs.published_revision);
  ours.has_subject = ours.has_subject || theirs.has_subject;
}

void merge_heads(std::vector<std::string>& ours, std::vector<std::string> theirs) {
  std::erase_if(theirs, [&](const std::string& head) { return std::ranges::count(ours, head) > 0; });
  ours.insert(ours.begin(), theirs.begin(), theirs.end());
}

/// The counts are left out, since they follow the items. Merging a record twice is as merging it once.
void merge_records(lineage_edit& next, const lineage& other) {
  lineage_record& ours = next.record();
  const lineage_record& theirs = other.record();
  if (ours == lineage_record{}) {
    ours = theirs;
    ours.retained = ours.live = ours.waiting = 0;
    return;
  }
  merge_runs(ours, theirs, last_run_began(other) > last_run_began(next.state()));
  merge_fences(ours, theirs);
  merge_heads(ours.ignored_heads, theirs.ignored_heads);
  merge_heads(ours.allowed_heads, theirs.allowed_heads);
  merge_result_keys(ours.result_keys, theirs.result_keys, next.state().policy());
  ours.active_at = std::max(ours.active_at, theirs.active_at);
  ours.free_since = std::max(ours.free_since, theirs.free_since);
  ours.burst_last_at = std::max(ours.burst_last_at, theirs.burst_last_at);
  if (!ours.burst_began_at) ours.burst_began_at = theirs.burst_began_at;
  if (!ours.push_work) ours.push_work = theirs.push_work;
  if (ours.group.empty()) ours.group = theirs.group;
  ours.has_priorities = ours.has_priorities || theirs.has_priorities;
}

/// Whether this lane had the same delivery, and that does its work. In a publication lane the tuple tells.
bool is_needless_beside(const item& x, const item& twin) {
  const bool dealt_with = twin.done() || twin.state == item_state::skipped;
  return x.live() && !x.publishes && (twin.live() || (dealt_with && !x.asked_for));
}

void take_item(lineage_edit& next, const item_ptr& from, bool held) {
  const auto& twins = next.stored().leaving.twins;
  const auto twin = twins.find(from->id);
  item x = *from;
  x.lane = next.state().policy().name;
  x.delivery_per_lane = true;
  x.with_status = next.state().policy().status;
  x.shares_delivery = x.shares_delivery || twin != twins.end();
  if (x.live()) {
    next.remark(x, cause::moved, fmt::format("from lane {}", from->lane.value));
    next.count(total::queued);
  }
  const item_ptr here = next.take_in(from, std::move(x), held);
  if (twin != twins.end() && twin->second && is_needless_beside(*here, *twin->second))
    next.retire({here, twin->second->id, supersede_reason::duplicate});
}

/// What the other lane has after a step that is not the last. Its result keys have gone with the first.
lineage_record remainder_of(const leaving_lineage& leaving, serial stamp) {
  lineage_record rest = *leaving.record;
  rest.stamp = stamp;
  rest.result_keys.clear();
  rest.retained -= std::ssize(leaving.others) + std::ranges::count(leaving.held, false, &item::removed);
  rest.live -= std::ranges::count_if(leaving.held, &item::live);
  rest.waiting =
      std::max<std::int64_t>(0, rest.waiting - std::ranges::count_if(leaving.held, &item::waiting));
  if (rest.live == 0) rest.next.reset();
  if (rest.next && !rest.group.empty()) rest.next->waiting = rest.waiting;
  return rest;
}

}  // namespace

result<answer> apply(lineage_edit& next, const take_over& asked) {
  const leaving_lineage& leaving = next.stored().leaving;
  const lineage_key& key = next.state().key();
  if (!leaving.record) return answer{.changed = asked.taken};
  if (leaving.leased)
    return refuse(
        refusal_code::wrong_state,
        fmt::format("{} has a run in lane {}; move it when that has ended", key.value, asked.from.value));

  merge_records(next, lineage{next.state().policy(), key, {leaving.record, leaving.held}});
  // Another generation of either lane's revision might be below one that the other has issued.
  next.record().reviewing.reset();
  for (const item_ptr& x : leaving.held) take_item(next, x, true);
  for (const item_ptr& x : leaving.others) take_item(next, x, false);
  // Above a fence that was lowered, one lane may have published the tuple at which the other has its fence.
  inform_fence(next);

  store::lineage_change departure{.lane = asked.from, .key = key, .before = leaving.record, .departs = true};
  if (leaving.has_more || leaving.has_damage) departure.after = remainder_of(leaving, next.stamp());
  // The decision's own stamp may be taken by the same item's status in this lane.
  for (const item_ptr& x : leaving.held)
    if (x->live() && x->with_status)
      departure.handovers.push_back({.id = {x->id, next.stamp() + 1, status_lane()}, .about = *x});
  next.leave_behind(std::move(departure));
  if (leaving.has_more && !next.changed_items().empty()) next.leave_unfinished();
  return answer{.changed =
                    asked.taken + static_cast<std::size_t>(std::ranges::count_if(leaving.held, &item::live))};
}

}  // namespace headway::rules
