#include "actors/rules/decide.hpp"

#include <algorithm>

#include "actors/rules/apply.hpp"
#include "actors/rules/coalescing/arrival.hpp"
#include "actors/rules/coalescing/last_run.hpp"
#include "actors/rules/coalescing/live_head.hpp"
#include "actors/rules/coalescing/mark.hpp"
#include "actors/rules/handover.hpp"
#include "actors/rules/publication/arrival.hpp"
#include "actors/rules/publication/mark.hpp"
#include "actors/rules/publication/tuples.hpp"
#include "actors/rules/schedule.hpp"
#include "actors/rules/status/writes.hpp"
#include "store/base/overloaded.hpp"

namespace headway::rules {
namespace {

/// How many items a lowered fence brings back into the mark.
constexpr std::size_t max_above_fence = 10'000;

/// How many items of its revision a late publication is compared with.
constexpr std::size_t max_generations = 64;

needs legacy_keys_of(const import_rows& asked) {
  needs out;
  for (const imported_row& row : asked.rows) out.legacy_keys.push_back(row.legacy_key);
  return out;
}

std::optional<needs> output_so_far(const lineage& state, const auto& asked) {
  const item_ptr held = asked.said.size > 0 ? state.leased_under(asked.token, asked.id) : nullptr;
  if (!held || !held->has_printed) return std::nullopt;
  return needs{.output = {{held->id, held->outputs.back()}}};
}

/// What follows every rule: the lineage comes to rest, its mark is cleared, and its next visit is planned.
decision conclude(lineage_edit& next, answer reply) {
  come_to_rest(next);
  const std::vector<item_ptr> outdated =
      (next.state().publishes() ? passed_by_fence : outdated_in_mark)(next.state(), max_step);
  for (const item_ptr& x : outdated)
    if (x->publishes && x->state == item_state::failed)
      next.retire(*redundancy_of(next.state(), x));
    else
      next.let_go(x);
  hand_over_notices(next);
  hand_over_statuses(next);
  next.record().next = next_visit_of(next.state(), next.now());
  std::optional<store::lineage_change> change = next.take_change();

  reply.lane = next.state().policy().name;
  reply.key = next.state().key();
  if (reply.item) reply.id = reply.item->id;
  if (const auto& greatest = next.record().greatest) reply.fence = greatest->tuple;
  const bool untidy =
      outdated.size() == max_step || (!outdated.empty() && next.state().mark_size() > max_mark_size);
  return {next.take_state(), std::move(change), std::move(reply), next.unfinished(), untidy,
          next.departure()};
}

}  // namespace

std::optional<needs> needs_of(const lineage& state, const command& asked) {
  using maybe = std::optional<needs>;
  return std::visit(
      overloaded{
          [](const enqueue& x) { return x.known ? maybe{{.items = {x.known->item}}} : maybe{}; },
          [&](const publish& x) {
            const needs same_revision{.from_tuple = {{x.tuple.lease_revision, 0}},
                                      .tuple_limit = max_generations};
            return !x.known && below_fence(state, x.tuple) ? maybe{same_revision} : maybe{};
          },
          [](const import_rows& x) { return maybe{legacy_keys_of(x)}; },
          [](const set_fence& x) { return maybe{{.from_tuple = x.tuple, .tuple_limit = max_above_fence}}; },
          [&](const report& x) { return output_so_far(state, x); },
          [&](const expire& x) { return output_so_far(state, x); },
          [&](const note_progress& x) { return output_so_far(state, x); },
          [](const retry& x) { return maybe{{.items = {x.id}}}; },
          [](const park& x) { return maybe{{.items = {x.id}}}; },
          [](const cancel& x) { return maybe{{.items = {x.id}}}; },
          [](const act_on_all& x) { return maybe{{.items = x.ids}}; },
          [](const take_over& x) { return maybe{{.leaving = x.from}}; },
          [](const remove_items& x) { return maybe{{.items = x.ids}}; }, [](const auto&) { return maybe{}; }},
      asked);
}

serial serials_for(const command& asked) {
  if (std::holds_alternative<take_over>(asked)) return 2;
  const auto* import = std::get_if<import_rows>(&asked);
  return import ? std::max<serial>(1, std::ssize(import->rows)) : 1;
}

std::int64_t greatest_revision_in(const command& asked) {
  return std::visit(overloaded{[](const publish& x) { return x.tuple.lease_revision; },
                               [](const set_fence& x) { return x.tuple.lease_revision; },
                               [](const import_rows& x) {
                                 review_tuple found;
                                 for (const imported_row& row : x.rows)
                                   found = std::max(found, row.tuple.value_or(found));
                                 return found.lease_revision;
                               },
                               [](const auto&) { return std::int64_t{0}; }},
                    asked);
}

bool only_appends(const lane_policy& policy, const command& asked) {
  const auto* arrival = std::get_if<enqueue>(&asked);
  return arrival && !arrival->known && !may_be_known_by_the_mark(arrival->facts) &&
         arrival->delay == duration::zero() && arrival->facts.priority == duration::zero() &&
         policy.debounce == duration::zero();
}

bool is_ready(const lineage_record& record, time_point now) {
  // The count of waiting items is zero in a record of format 1, and a priority can move the lineage.
  // An arrival may cover the item that waits for a lock.
  return record.next && record.waiting > 0 && !record.has_priorities && record.next->lock.empty() &&
         std::max({record.next->due, record.next->ready_at, record.next->as_of}) <= now;
}

item_ptr unchecked_head(const lineage& state, const command& asked) {
  if (state.publishes()) return nullptr;
  const item_ptr leased = state.in_order().first({trait::leased});
  if (const auto* visit = std::get_if<claim>(&asked); visit && !visit->checked && !leased) {
    const std::vector<retirement> covered = covered_items(state, 1);
    if (!covered.empty()) return covered.front().retired;
    item_ptr turn = next_in_turn(state);
    return turn && is_tied(state, *turn) ? turn : nullptr;
  }
  const auto* said = std::get_if<report>(&asked);
  const bool gives_up = said && !said->checked && said->reported == outcome::superseded;
  return gives_up && leased && cover_of(state, leased) ? leased : nullptr;
}

result<decision> decide(const lineage& state, const command& asked, const decision_input& at) {
  lineage_edit next{state, at, state.publishes() ? is_at_fence : belongs_in_mark};
  result<answer> reply = std::visit([&](const auto& each) { return rules::apply(next, each); }, asked);
  if (!reply) return std::unexpected{std::move(reply.error())};
  return conclude(next, std::move(*reply));
}

}  // namespace headway::rules
