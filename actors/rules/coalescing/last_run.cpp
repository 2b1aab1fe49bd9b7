#include "actors/rules/coalescing/last_run.hpp"

#include <algorithm>
#include <ranges>

#include "actors/rules/coalescing/covering.hpp"
#include "store/base/bounded.hpp"

namespace headway::rules {
namespace {

/// A rule can make up work without end.
constexpr std::size_t max_completed_heads = 16;

}  // namespace

void begin_run(lineage_edit& next, const item& x) {
  next.record().last_run = {.arrival = x.arrival, .forced = x.forced};
}

void complete_run(lineage_edit& next, const item& x) {
  lineage_record& record = next.record();
  if (record.last_run) record.last_run->completed = true;
  if (record.last_run && x.found == verdict::passed) record.last_run->passed_at = next.now();
  if (x.facts.command) return;
  auto& heads = record.completed_heads;
  if (x.facts.role == item_role::closing) {
    heads.clear();
    record.completed_head.clear();
  } else if (!x.facts.head.empty() && x.found == verdict::passed) {
    std::erase_if(heads, [&](const auto& each) { return each.first == x.facts.work_name(); });
    append_within(max_completed_heads, heads, {x.facts.work_name(), x.facts.head});
  }
}

std::string last_completed_head(const lineage_record& record, const item_facts& of) {
  const auto work = of.role == item_role::replaceable && !of.command ? of.work_name() : record.push_work;
  // Until a push has come, an opening is all that there is to go by.
  for (const auto& [each, head] : std::views::reverse(record.completed_heads))
    if (!work || each == work) return head;
  return record.completed_head;
}

std::optional<retirement> repetition_of(const lineage& state, const item_ptr& x) {
  const item_ptr last = state.last_run();
  if (!last || !state.record().last_run->completed || !repeats(state, *x, *last)) return std::nullopt;
  return retirement{x, last->id, supersede_reason::repeat, last};
}

void skip_repeat(lineage_edit& next, const retirement& why) {
  item x = *why.retired;
  x.ever_completed = true;
  next.supersede(x, why);
  x.found = why.cover->found;
  const std::optional<time_point> passed_at = next.record().last_run->passed_at;
  begin_run(next, x);
  complete_run(next, x);
  next.record().last_run->passed_at = passed_at;
  next.record().burst_began_at.reset();
  next.put(why.retired, std::move(x));
}

void come_to_rest(lineage_edit& next) {
  const lineage& state = next.state();
  const item_ptr last = state.last_run();
  if (!last || last->facts.command || state.in_order().first({trait::leased})) return;
  const bool after_close = last->facts.role == item_role::closing;
  if (!after_close && state.record().last_run->forced) return;

  recency order{state};
  std::vector<item_ptr> newer;
  const item_test no_command = [](const item_ptr& y) { return !y->facts.command; };
  order.find_newer(*last, {trait::proven}, no_command, newer);
  order.find_newer_of_other_work(*last, trait::proven, no_command, newer);
  // Of several that cannot be ordered, `newest_of` takes the first.
  std::ranges::sort(newer, std::greater{}, &item::arrival);
  const item_ptr newest = order.newest_of(newer);
  if (!newest || newest->removed || newest->facts.once || is_outdated(state, newest)) return;
  // A worker may have skipped it for what an earlier run had left, which the close has torn down.
  const bool skipped_in_vain = after_close && newest->state == item_state::skipped && !newest->untrusted;
  if (!newest->done() && !skipped_in_vain) return;
  if (after_close && newest->facts.role == item_role::closing) return;

  item again = *newest;
  next.reopen(again, after_close ? cause::reopened_after_close : cause::reopened_as_newest, last->id);
  next.put(newest, std::move(again));
}

}  // namespace headway::rules
