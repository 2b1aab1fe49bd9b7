// The checker follows a lineage from one lane to another.
#include "tests/actors/simulation/checker/checker.hpp"

namespace headway::sim {
namespace {

/// If both have run, it is the engine's word which ran last.
void merge_runs(findings& out, lineage_model& into, const lineage_model& from, const lineage_record& merged) {
  if (from.last_run && into.last_run) {
    const serial last = merged.last_run.value_or(latest_run{}).arrival;
    out.require(last == from.last_run->arrival || last == into.last_run->arrival,
                "a move keeps the last run");
    std::tie(into.last_run, into.completed_heads) = std::tie(merged.last_run, merged.completed_heads);
  } else if (from.last_run) {
    std::tie(into.last_run, into.completed_heads) = std::tie(from.last_run, from.completed_heads);
  }
  if (from.last_issued > into.last_issued)
    std::tie(into.last_issued, into.last_issued_to) = std::tie(from.last_issued, from.last_issued_to);
  into.settled = merged.settled;
  into.forced_items.insert(from.forced_items.begin(), from.forced_items.end());
  into.forced_heads.insert(from.forced_heads.begin(), from.forced_heads.end());
  into.result_keys.insert(from.result_keys.begin(), from.result_keys.end());
  into.has_dropped_result_keys = into.has_dropped_result_keys || from.has_dropped_result_keys;
}

void merge_fences(lineage_model& into, const lineage_model& from) {
  into.fence = std::max(into.fence, from.fence);
  into.fence_was_lowered = into.fence_was_lowered || from.fence_was_lowered;
  for (const auto tuples : {&lineage_model::published, &lineage_model::skipped, &lineage_model::imported,
                            &lineage_model::fences_asked_for})
    (into.*tuples).insert((from.*tuples).begin(), (from.*tuples).end());
  // Like an import, a move may bring the news that a leased tuple has been dealt with.
  for (const item& x : into.items())
    if (x.lease && x.publishes) into.imported.insert(*x.publishes);
}

}  // namespace

void checker::follow_move(const store::lineage_change& left, const store::lineage_change& taken) {
  lineage_model& behind = model_of({left.lane, left.key});
  const lineage_model from =
      std::exchange(behind, {.policy = behind.policy, .fences_asked_for = behind.fences_asked_for});
  lineage_model& into = model_of({taken.lane, taken.key});
  out_.require(!left.after && taken.after && taken.key == left.key, "a move takes a whole lineage",
               left.key.value);
  if (out_.broken) return;
  out_.saw(taken.before ? "two lineages were merged" : "a lineage was moved");
  out_.require(from.group.empty() || !taken.after->group.empty(), "a move keeps the group", left.key.value);
  merge_runs(out_, into, from, *taken.after);
  merge_fences(into, from);

  for (item x : from.items()) {
    x.lane = taken.lane;
    if (x.removed) into.by_id[x.id] = x;
  }
  for (const store::item_change& each : taken.items) {
    if (!each.changes_lane()) continue;
    check_moved_item(from, each);
    if (out_.traced) fmt::print("    {}\n", describe(*each.after));
    if (each.held) into.held.insert(each.after->id);
    if (each.after->removed) continue;
    accounts_.moved_in(*each.after);
    learn(into, *each.after);
  }
  for (const item& x : from.items())
    out_.require(into.by_id.contains(x.id) && into.held.contains(x.id) == from.held.contains(x.id),
                 "a move takes every item, and the mark", x);
}

void checker::check_moved_item(const lineage_model& from, const store::item_change& change) {
  const item& before = *change.before;
  const item& after = *change.after;
  out_.require(before.removed || (from.by_id.contains(before.id) && from.by_id.at(before.id) == before),
               "a decision rests on what was committed last", before);
  item same = before;
  std::tie(same.lane, same.shares_delivery) = std::tie(after.lane, after.shares_delivery);
  if (before.live()) same.history = after.history;
  out_.require(same == after && !before.lease, "a move changes nothing of an item, and takes no run", after);
  if (!before.holds_delivery()) return;
  deliveries_.erase({before.lane, before.facts.delivery_id});
  // A publication's delivery id may be known without an item.
  const bool known = deliveries_.contains({after.lane, after.facts.delivery_id});
  out_.require(after.shares_delivery == known || (after.shares_delivery && after.publishes),
               "a delivery id leads to one item in each lane", after);
}

void checker::check_twin(const item& retired) {
  const auto is_twin = [&](const item& x) {
    return x.id == retired.superseded_by && x.lane == retired.lane &&
           x.facts.delivery_id == retired.facts.delivery_id;
  };
  out_.require(std::ranges::any_of(lineages_, [&](const auto& each) { return each.second.any(is_twin); }),
               "only its own delivery makes an item a duplicate", retired);
  out_.saw("a delivery was in both lanes");
}

}  // namespace headway::sim
