#include "actors/passes.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "actors/rules/publication/tuples.hpp"
#include "store/format/keys.hpp"
#include "store/leaving.hpp"

namespace headway {
namespace {

constexpr std::size_t max_sample = 10;
constexpr std::size_t max_lineages_per_pass = 1000;
constexpr std::size_t max_keys_moved = 1000;

/// A pass takes no further lineage once it has read, or moved, this many items.
constexpr std::size_t max_items_read = 10'000;
constexpr std::size_t max_items_moved = 1000;

void add_example(pass_plan& plan, const item_ptr& x, std::optional<supersede_reason> reason = {}) {
  if (plan.sample.size() < max_sample) plan.sample.push_back({x, reason});
}

/// Visits a lane's lineages in the order of their rows, until a visit has set `plan.next`, or the visits have
/// cost `budget`. Each gets the cursor of its lineage, and returns its cost.
void each_lineage(store::view& stored, const lane_name& lane, const pass_cursor& from, std::size_t budget,
                  pass_plan& plan, const auto& visit) {
  std::size_t spent = 0;
  const auto [rows, more] = stored.lineages(lane, from.row, max_lineages_per_pass);
  for (const auto& [key, record] : rows) {
    pass_cursor here{store::key_of(lane, key)};
    if (here.row == from.row) here.place = from.place;
    if (spent >= budget)
      plan.next = here;
    else
      spent += visit(key, record, here);
    if (plan.next) return;
  }
  if (more) plan.next = {*more};
}

/// What one lineage has for a bulk action, oldest first.
pass_plan plan_in_lineage(store::view& stored, const bulk_request& asked, const lineage_key& key) {
  const store::item_filter& filter = asked.filter;
  const lane_name& lane = filter.lanes->front();
  std::vector<item_id> ids = stored.ids_of(lane, key, true);
  if (filter.state == item_state::failed)
    std::ranges::copy(stored.ids_of(lane, key, false), std::back_inserter(ids));
  std::erase_if(ids, [&](item_id id) { return filter.before && id >= *filter.before; });
  std::ranges::sort(ids);

  pass_plan plan;
  for (std::size_t first = 0; first < ids.size(); first += rules::max_together)
    for (const item_ptr& x :
         stored.items(std::span{ids}.subspan(first, std::min(rules::max_together, ids.size() - first)))) {
      if (x->removed || x->state != filter.state || (filter.also && !filter.also(*x))) continue;
      if (plan.eligible++ % rules::max_together == 0)
        plan.commands.emplace_back(key, rules::act_on_all{asked.action, x->state});
      std::get<rules::act_on_all>(plan.commands.back().second).ids.push_back(x->id);
      add_example(plan, x);
    }
  return plan;
}

/// Takes the lineages of the page's items. Gives the id before which to go on.
std::optional<item_id> add_lineages(store::view& stored, const bulk_request& asked,
                                    const store::item_page& page, pass_plan& plan) {
  std::set<lineage_key> taken;
  for (const item_ptr& x : page.items) {
    if (!taken.insert(x->key).second) continue;
    pass_plan own = plan_in_lineage(stored, asked, x->key);
    if (plan.eligible > 0 && plan.eligible + own.eligible > asked.filter.limit)
      return item_id{x->id.value + 1};
    plan.eligible += own.eligible;
    std::ranges::move(own.commands, std::back_inserter(plan.commands));
    for (const pass_plan::example& each : own.sample) add_example(plan, each.item);
  }
  return page.next;
}

}  // namespace

pass_plan plan_reconcile(store::view& stored, const lane_policy& lane, const pass_cursor& from,
                         std::size_t limit) {
  pass_plan plan;
  const auto visit = [&](const lineage_key& key, const lineage_record& record, const pass_cursor& here) {
    if (record.live == 0) return std::size_t{0};
    const rules::lineage state{lane, key, stored.lineage(lane.name, key)};
    const rules::redundant_items found = rules::find_redundant(state, limit - plan.eligible, here.place);
    for (const rules::retirement& each : found.eligible) add_example(plan, each.retired, each.reason);
    plan.eligible += found.eligible.size();
    plan.protected_by_lease += found.protected_by_lease;
    if (!found.eligible.empty()) plan.commands.emplace_back(key, rules::reconcile{found.eligible.size()});
    if (found.next) plan.next = {here.row, *found.next};
    return state.size();
  };
  each_lineage(stored, lane.name, from, max_items_read, plan, visit);
  return plan;
}

pass_cursor bulk_cursor_before(item_id id) {
  return {.place = {id.value, rules::least}};
}

/// Its cursor's place has the id before which to go on, and the time of the first pass.
pass_plan plan_bulk(store::view& stored, const bulk_request& asked, const pass_cursor& from, time_point now) {
  const time_point began =
      from.place[1] == rules::least ? now : time_point{time_point::duration{from.place[1]}};
  bulk_request rest = asked;
  if (from.place[0] != rules::least) rest.filter.before = {from.place[0]};
  // An item that went with a newer one of its lineage may have run and failed again before the cursor reaches
  // it.
  if (asked.action == rules::bulk_action::retry)
    rest.filter.also = [&](const item& x) {
      return (x.changed_at <= began || x.changed_at > now) && (!asked.filter.also || asked.filter.also(x));
    };

  pass_plan plan;
  const store::item_page page = stored.list(rest.filter);
  if (!asked.apply) {
    plan.eligible = page.items.size();
    for (const item_ptr& x : page.items) add_example(plan, x);
  }
  if (const auto before = asked.apply ? add_lineages(stored, rest, page, plan) : page.next)
    plan.next = pass_cursor{.place = {before->value, began.time_since_epoch().count()}};
  return plan;
}

move_plan plan_move(store::view& stored, const lane_name& old_lane, const lane_name& new_lane,
                    const pass_cursor& from) {
  store::leaving_keys keys = store::read_leaving_keys(stored, old_lane, new_lane, max_keys_moved);
  move_plan out{.keys = std::move(keys.changes)};
  for (const auto& [group, record] : stored.limits_of(old_lane))
    if (group && record.overrides != limits{}) out.overrides[*group] = record.overrides;
  pass_plan& plan = out.lineages;
  if (keys.has_more) {
    plan.next = from;
    return out;
  }
  std::map<lineage_key, item_ptr> runs;
  for (const item_ptr& x : stored.leased(old_lane)) runs.emplace(x->key, x);
  const auto visit = [&](const lineage_key& key, const lineage_record& record, const pass_cursor&) {
    if (const auto run = runs.find(key); run != runs.end()) {
      ++plan.protected_by_lease;
      add_example(plan, run->second);
      return std::size_t{0};
    }
    plan.eligible += static_cast<std::size_t>(record.live);
    plan.commands.emplace_back(key, rules::take_over{old_lane});
    return static_cast<std::size_t>(record.retained);
  };
  each_lineage(stored, old_lane, from, max_items_moved, plan, visit);
  return out;
}

}  // namespace headway
