#include "tests/actors/simulation/world/chores.hpp"

#include "actors/read_store.hpp"

namespace headway::sim {

void chores::begin(lane_name lane, std::function<pass_plan(store::view&)> plan) {
  lane_ = std::move(lane);
  plan_ = std::move(plan);
  next_.emplace();
  go_on();
}

void chores::retry_or_cancel_all() {
  if (busy()) return;
  using enum item_state;
  const bool retries = !in_.roll.one_in(3);
  const lane_name lane = in_.any_lane();
  const bulk_request asked{
      retries ? rules::bulk_action::retry : rules::bulk_action::cancel,
      {.lanes = std::vector{lane},
       .state = in_.roll.one_of({retries ? failed : pending, retries ? failed : pending, parked, retryable}),
       .limit = in_.roll.below(3) + 1},
      true};
  to_change_.clear();
  for (const auto& [where, lineage] : in_.check.lineages())
    for (const item& x : lineage.items())
      // Its tuple may keep a publication from being retried.
      if (x.lane == lane && !x.removed && x.state == asked.filter.state && !(retries && x.publishes))
        to_change_.emplace(x.key, x);
  begin(lane,
        [this, asked](store::view& stored) { return plan_bulk(stored, asked, *next_, in_.server.now()); });
}

void chores::move_the_renamed_lane() {
  if (busy() || in_.names.other == in_.names.in_use) return;
  to_change_.clear();
  begin(in_.names.in_use, [this, from = in_.names.other](store::view& stored) {
    move_plan plan = plan_move(stored, from, lane_, *next_);
    if (!plan.keys.empty()) in_.server->save(std::move(plan.keys), {});
    if (plan.lineages.protected_by_lease > 0) in_.out.saw("a run kept its lineage from moving");
    return std::move(plan.lineages);
  });
}

void chores::go_on() {
  if (!plan_ || unanswered_ > 0) return;
  if (!next_) {
    plan_ = {};
    while (!to_change_.empty()) check_changed(lineage_key{to_change_.begin()->first});
    return;
  }
  const result<pass_plan> pass = read_store(in_.server->store(), plan_);
  if (!pass) {
    plan_ = {};
    return;
  }
  next_ = pass->next;
  for (const auto& [key, command] : pass->commands) {
    ++unanswered_;
    in_.submit({lane_, key}, command, [this, key](const result<rules::answer>& answer) {
      --unanswered_;
      if (answer)
        check_changed(key);
      else
        plan_ = {};
    });
  }
}

void chores::check_changed(const lineage_key& key) {
  const auto [first, last] = to_change_.equal_range(key);
  for (auto each = first; each != last && in_.check.is_steady(); ++each) {
    const item& was = each->second;
    in_.out.require(!in_.check.lineages().at({lane_, key}).any([&](const item& x) { return x == was; }),
                    "a bulk action changes all of a lineage's items together", was);
    if (each != first) in_.out.saw("several items changed together");
  }
  to_change_.erase(first, last);
}

}  // namespace headway::sim
