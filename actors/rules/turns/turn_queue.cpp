#include "actors/rules/turns/turn_queue.hpp"

#include <algorithm>

#include "actors/rules/core/clock.hpp"

namespace headway::rules {
namespace {

/// What a turn costs a group of weight 1.
constexpr std::int64_t whole_turn = std::int64_t{1} << 20;

bool stops(const std::optional<blockage>& by) {
  return by && by->kind <= limit_kind::held;
}

}  // namespace

lineage_load load_of(const lineage& state) {
  const lineage_record& record = state.record();
  const std::vector<item_ptr> leased = state.leased();
  // At most one was claimed, and its group counts. Any others were imported, and have none.
  const auto claimed = std::ranges::find_if(leased, [](const item_ptr& x) { return !x->claimed_in.empty(); });
  lineage_load load{record.next, record.group, record.waiting, std::ssize(leased),
                    claimed == leased.end() ? "" : (*claimed)->claimed_in};
  if (const item_ptr next = leased.empty() ? nullptr : state.in_order().first({trait::waiting}))
    load.behind_since = next->not_before.value_or(next->changed_at);
  return load;
}

/// A group is in the sets that fit it, and they are ordered by what a change may alter. It may be gone after.
void turn_queue::edit_group(turn_group& group, time_point now, const auto& change) {
  latest_ = std::max(latest_, now);
  if (group.eligible) eligible_.erase(&group);
  if (group.look_again) sleeping_.erase({*group.look_again, &group});
  const bool was_idle = group.ready.empty();
  const limit_record before = group.limit.record();
  change();
  group.limit.follow_clock(now);
  const limit_record& record = group.limit.record();
  if (record != before) unsaved_.emplace(*group.name);

  if (was_idle) group.turn = turns_ + whole_turn / group.limit.weight();
  const std::optional<blockage> blocked = group.limit.blocks(now);
  if (const auto kind = blocked.transform([](const blockage& by) { return by.kind; });
      kind != group.at_limit) {
    const std::int64_t waiting = group.waiting;
    count_waiting(group, -waiting);
    group.at_limit = kind;
    count_waiting(group, waiting);
  }
  set_stopped(group, stops(blocked));
  group.eligible = !group.ready.empty() && !blocked;
  group.look_again = blocked ? blocked->until : std::nullopt;
  const bool unused = group.lineages == 0 && group.limit.running == 0 && record.overrides == limits{};
  if (unused && record == limit_record{}) {
    groups_.erase(groups_.find(*group.name));
    return;
  }
  if (unused) group.look_again = std::max(record.held_until, record.rate_used_until);
  if (group.eligible) eligible_.insert(&group);
  if (group.look_again) sleeping_.emplace(*group.look_again, &group);
}

void turn_queue::set_stopped(turn_group& group, bool stopped) {
  if (std::exchange(group.stopped, stopped) == stopped) return;
  for (queued_lineage* each : group.want_locks) stopped ? lines_.leave(*each) : lines_.join(*each);
}

void turn_queue::list(queued_lineage& it, time_point now) {
  turn_group& group = *it.group;
  with_work_ += it.due ? 1 : 0;
  if (it.behind_since) group.waits_since.insert(*it.behind_since);
  it.ready = it.due && *it.due <= now && it.taken_in == nullptr;
  if (it.line != nullptr && *it.due <= now) {
    group.want_locks.insert(&it);
    if (!group.stopped) lines_.join(it);
  }
  if (it.ready) {
    if (it.line == nullptr || it.line->admitted == &it) group.ready.insert(&it);
    for (auto* times : {&group.waits_since, &ready_since_}) times->insert(it.since);
  } else if (it.due && it.taken_in == nullptr) {
    delayed_.emplace(*it.due, &it);
  }
}

void turn_queue::unlist(queued_lineage& it) {
  turn_group& group = *it.group;
  if (it.behind_since) group.waits_since.erase(group.waits_since.find(*it.behind_since));
  if (it.due) delayed_.erase({*it.due, &it});
  if (it.line != nullptr) {
    group.want_locks.erase(&it);
    lines_.leave(it);
  }
  if (it.ready) {
    group.ready.erase(&it);
    for (auto* times : {&group.waits_since, &ready_since_}) times->erase(times->find(it.since));
  }
  with_work_ -= it.due ? 1 : 0;
}

/// Keeps the orders and counts right around a change to a lineage, which must leave its group alone.
void turn_queue::edit_lineage(queued_lineage& it, time_point now, const auto& change) {
  turn_group& group = *it.group;
  edit_group(group, now, [&] {
    unlist(it);
    const std::int64_t waited = it.waiting;
    change();
    if (!it.due) lines_.assign(it, {});
    list(it, now);
    const bool stays = it.due || it.taken_in != nullptr || it.leases > 0;
    count_waiting(group, (stays ? it.waiting : 0) - waited);
    if (stays) return;
    --group.lineages;
    lineages_.erase(lineages_.find(*it.key));
  });
}

limits turn_queue::limits_for(const std::string& group) const {
  limits configured;
  for (const std::string& each : {group, std::string{"*"}})
    if (const auto found = policy_->group_limits.find(each); found != policy_->group_limits.end())
      configured = configured.over(found->second);
  return configured;
}

turn_group& turn_queue::group_named(const std::string& name) {
  if (const auto found = groups_.find(name); found != groups_.end()) return found->second;
  auto& [key, group] = *groups_.emplace(name, turn_group{limiter{limits_for(name)}}).first;
  group.name = &key;
  return group;
}

void turn_queue::count_waiting(turn_group& group, std::int64_t more) {
  group.waiting += more;
  if (group.name->empty()) return;
  waiting_in_named_ += more;
  if (group.at_limit) limited_[*group.at_limit] += more;
}

void turn_queue::count_running(turn_group* group, std::int64_t more, time_point now) {
  if (group == nullptr) return;
  lane_.running += more;
  edit_group(*group, now, [&] { group->limit.running += more; });
}

void turn_queue::update(const lineage_key& key, const lineage_load& load, time_point now) {
  advance(now);
  auto& [name, it] = *lineages_.try_emplace(key).first;
  it.key = &name;
  if (it.leases != load.leases || (it.leased_in != nullptr && *it.leased_in->name != load.leased_in)) {
    count_running(std::exchange(it.leased_in, nullptr), -it.leases, now);
    if (load.leases > 0) it.leased_in = &group_named(load.leased_in);
    count_running(it.leased_in, it.leases = load.leases, now);
  }
  if (it.group != nullptr && *it.group->name != load.group) {
    // Out of the old group's sets, but not yet out of the queue.
    ++it.leases;
    edit_lineage(it, now, [&] {
      it.due.reset();
      it.behind_since.reset();
      it.waiting = 0;
    });
    --it.leases;
    edit_group(*it.group, now, [&] { --std::exchange(it.group, nullptr)->lineages; });
  }
  if (it.group == nullptr) ++(it.group = &group_named(load.group))->lineages;

  queued_lineage after = it;
  after.waiting = load.waiting;
  after.behind_since = load.behind_since;
  after.due.reset();
  if (const auto& next = load.next) {
    after.due = clock_went_back(next->as_of, now) ? std::min(next->due, now) : next->due;
    after.since =
        next->waits_since.value_or(next->ready_at == time_point::max() ? next->due : next->ready_at);
    after.place = after.since - next->priority;
    after.arrival = next->place;
  }
  // Most arrivals join a backlog, which keeps its place.
  const auto standing = [](const queued_lineage& x) {
    return std::tie(x.since, x.place, x.arrival, x.behind_since);
  };
  const std::string_view lock = load.next ? std::string_view{load.next->lock} : "";
  if (it.ready && after.due && *after.due <= now && standing(after) == standing(it) && needs_lock(it, lock)) {
    count_waiting(*it.group, after.waiting - it.waiting);
    it = after;
  } else {
    edit_lineage(it, now, [&] {
      it = after;
      lines_.assign(it, lock);
    });
  }
}

void turn_queue::advance(time_point now) {
  if (clock_went_back(latest_, now)) follow_clock_back(now);
  latest_ = std::max(latest_, now);
  while (!delayed_.empty() && delayed_.begin()->first <= now)
    edit_lineage(*delayed_.begin()->second, now, [] {});
  while (!sleeping_.empty() && sleeping_.begin()->first <= now)
    edit_group(*sleeping_.begin()->second, now, [] {});
  while (lock_line* const line = lines_.next_to_admit()) {
    queued_lineage* const head = line->head();
    for (queued_lineage* each : {std::exchange(line->admitted, head), head})
      if (each != nullptr) edit_lineage(*each, now, [] {});
  }
}

/// Only the lineages themselves know what they still wait for.
void turn_queue::make_delayed_due(time_point now) {
  while (!delayed_.empty()) {
    queued_lineage& it = *delayed_.begin()->second;
    edit_lineage(it, now, [&] { it.due = now; });
  }
}

void turn_queue::configure(const lane_policy& policy, time_point now) {
  const lane_policy& before = *std::exchange(policy_, &policy);
  lane_.configure(policy.own_limits);
  lane_.follow_clock(now);
  for (auto each = groups_.begin(); each != groups_.end();) {
    turn_group& group = (each++)->second;
    edit_group(group, now, [&] { group.limit.configure(limits_for(*group.name)); });
  }
  if (before.debounce != policy.debounce || before.debounce_max != policy.debounce_max) make_delayed_due(now);
}

void turn_queue::follow_clock_back(time_point now) {
  latest_ = now;
  lane_.follow_clock(now);
  make_delayed_due(now);
  // What is ready, or with a claim, would be delayed when it is put back.
  for (auto& [key, it] : lineages_)
    if (it.due) it.due = std::min(*it.due, now);
  for (const auto& [at, group] : std::vector(sleeping_.begin(), sleeping_.end()))
    edit_group(*group, now, [] {});
}

bool turn_queue::has_due(time_point now) {
  advance(now);
  return !eligible_.empty() && !lane_.blocks(now);
}

std::optional<turn_queue::turn> turn_queue::take(time_point now) {
  if (!has_due(now)) return std::nullopt;
  turn_group& group = **eligible_.begin();
  queued_lineage& it = **group.ready.begin();
  turns_ = std::max(turns_, group.turn);
  edit_lineage(it, now, [&] {
    it.taken_in = &group;
    group.turn = turns_ + whole_turn / group.limit.weight();
    ++group.limit.running;
    group.limit.charge(now);
  });
  ++lane_.running;
  lane_.charge(now);
  if (lane_.in_force().rate) unsaved_.emplace();
  if (it.line == nullptr) return turn{*it.key, *group.name};
  lines_.shut(*it.line);
  return turn{*it.key, *group.name, *it.line->name, place_in_line(it)};
}

named_bids turn_queue::take_bids(bool attended, time_point now) {
  advance(now);
  return lines_.take_bids(attended && !stops(lane_.blocks(now)));
}

bool turn_queue::is_stopped(const lineage_key& taken, time_point now) const {
  return stops(lane_.blocks(now)) || stops(lineages_.at(taken).taken_in->limit.blocks(now));
}

void turn_queue::hand_out(const lineage_key& key, time_point now) {
  queued_lineage& it = lineages_.at(key);
  // After a lineage's death, its successor may have told of this lease already.
  if (it.leases > 0) {
    put_back(key, now);
    return;
  }
  edit_lineage(it, now, [&] {
    it.leased_in = std::exchange(it.taken_in, nullptr);
    it.leases = 1;
    it.due.reset();
  });
}

void turn_queue::put_back(const lineage_key& key, time_point now, time_point not_before) {
  queued_lineage& it = lineages_.at(key);
  turn_group* const group = it.taken_in;
  if (it.leases == 0) {
    lane_.refund();
    edit_group(*group, now, [&] { group->limit.refund(); });
  }
  edit_lineage(it, now, [&] {
    it.taken_in = nullptr;
    if (it.due) it.due = std::max(*it.due, not_before);
  });
  count_running(group, -1, now);
}

std::optional<time_point> turn_queue::next_change(time_point now) const {
  if (const auto blocked = lane_.blocks(now)) return blocked->until;
  time_point next = time_point::max();
  if (!delayed_.empty()) next = delayed_.begin()->first;
  if (!sleeping_.empty()) next = std::min(next, sleeping_.begin()->first);
  return next == time_point::max() ? std::nullopt : std::optional{next};
}

void turn_queue::hold(const std::optional<std::string>& group, time_point until, time_point now) {
  limit_record record = record_of(group);
  record.held_until = std::max(record.held_until, until);
  restore({group, record}, now);
  unsaved_.insert(group);
}

void turn_queue::restore(const named_limit_record& stored, time_point now) {
  if (!stored.group) {
    latest_ = std::max(latest_, now);
    lane_.restore(stored.record, now);
    return;
  }
  turn_group& group = group_named(*stored.group);
  edit_group(group, now, [&] { group.limit.restore(stored.record, now); });
  if (record_of(stored.group) == stored.record)
    unsaved_.erase(stored.group);
  else
    unsaved_.insert(stored.group);
}

limit_record turn_queue::record_of(const std::optional<std::string>& group) const {
  if (!group) return lane_.record();
  const auto found = groups_.find(*group);
  return found == groups_.end() ? limit_record{} : found->second.limit.record();
}

void turn_queue::end_holds(time_point now) {
  if (lane_.record().held_until > now) unsaved_.emplace();
  lane_.end_hold();
  for (auto each = groups_.begin(); each != groups_.end();)
    if (turn_group& group = (each++)->second; group.limit.record().held_until > now)
      edit_group(group, now, [&] { group.limit.end_hold(); });
}

std::vector<named_limit_record> turn_queue::take_unsaved() {
  std::vector<named_limit_record> records;
  for (const auto& group : std::exchange(unsaved_, {})) records.push_back({group, record_of(group)});
  return records;
}

std::optional<time_point> turn_queue::oldest_ready() const {
  return ready_since_.empty() ? std::nullopt : std::optional{*ready_since_.begin()};
}

std::optional<blockage> turn_queue::blockage_of_lane(time_point now) const {
  return lane_.blocks(now).transform([](blockage found) { return blockage{found.kind, found.until, true}; });
}

std::optional<blockage> turn_queue::blockage_of(const turn_group& group, time_point now) const {
  if (auto own = group.limit.blocks(now)) return own;
  return blockage_of_lane(now);
}

const turn_group* turn_queue::group_of(const lineage_key& key) const {
  const auto found = lineages_.find(key);
  return found == lineages_.end() ? nullptr : found->second.group;
}

}  // namespace headway::rules
