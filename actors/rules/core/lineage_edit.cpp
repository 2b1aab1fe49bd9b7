#include "actors/rules/core/lineage_edit.hpp"

#include <algorithm>
#include <utility>

#include "store/base/bounded.hpp"
#include "store/base/ensure.hpp"
#include "store/base/text.hpp"

namespace headway::rules {
namespace {

/// A note keeps its end, where a command's output says what went wrong.
constexpr std::size_t max_note_size = 240;

}  // namespace

lineage_edit::lineage_edit(const lineage& original, const decision_input& at, mark_test belongs_in_mark)
    : at_{at},
      belongs_in_mark_{belongs_in_mark},
      state_{original},
      change_{.lane = original.policy().name, .key = original.key()},
      fresh_{at.fresh} {
  if (original.record().stamp != 0) change_.before = original.record();
}

item_ptr lineage_edit::recalled_item(item_id id) const {
  const auto found = std::ranges::find(at_.stored.items, id, &item::id);
  return found != at_.stored.items.end() && owns(**found) ? *found : nullptr;
}

item lineage_edit::new_item(const item_facts& facts) {
  const serial arrival = draw();
  if (!facts.group.empty()) record().group = facts.group;
  const bool opens = !record().push_work && facts.tells_state && facts.role == item_role::replaceable;
  if ((facts.push && facts.ordered()) || opens) record().push_work = facts.work_name();
  if (!facts.subject.empty()) record().has_subject = true;
  record().has_priorities = record().has_priorities || facts.priority != duration::zero();
  return {.id = {arrival},
          .lane = change_.lane,
          .key = change_.key,
          .facts = facts,
          .arrival = arrival,
          .received_at = now(),
          .delivery_per_lane = true,
          .has_provenance = true,
          .joins_pushes = record().push_work == facts.work_name() || facts.order == comment_order::run};
}

artifact lineage_edit::keep_body(const packed_body& body, std::optional<producer> made_by) {
  // A decision stores one body for each serial at most, so a body can borrow the latest.
  const body_id id{std::max(at_.fresh, fresh_ - 1)};
  change_.bodies.emplace_back(id, body);
  return {id, static_cast<std::int64_t>(body.size), std::move(made_by)};
}

void lineage_edit::move(item& x, item_state to, cause why, std::string_view note,
                        std::optional<item_id> by) const {
  if (x.issued && (x.state == item_state::completed || x.state == item_state::failed))
    x.earlier_run = {x.state == item_state::failed ? verdict::failed : x.found, x.changed_at};
  x.state = to;
  x.changed_at = now();
  x.with_status = state_.policy().status;
  remark(x, why, note, by);
  x.not_before.reset();
  x.inherited_place.reset();
  x.superseded_by.reset();
  x.reason.reset();
  x.by_close = false;
  x.untrusted.reset();
  x.ending = lease_ending::none;
  x.found = verdict::passed;
  x.skipped_for.reset();
  if (to != item_state::processing) x.lease.reset();
}

void lineage_edit::remark(item& x, cause why, std::string_view note, std::optional<item_id> by) const {
  append_within(max_history, x.history,
                {now(), x.state, why, x.lease ? x.lease->worker : "", end_of(note, max_note_size), by});
}

void lineage_edit::reopen(item& x, cause why, std::optional<item_id> by, std::string_view note) {
  if (!x.live()) {
    count(total::reopened);
    if (record().reviewing == x.id) record().reviewing.reset();
    if (auto& greatest = record().greatest; greatest && greatest->item == x.id) greatest->skipped = false;
  }
  x.attempts = 0;
  x.forced = why == cause::forced;
  x.asked_for = x.asked_for || x.forced || why == cause::retried || why == cause::tried_again ||
                why == cause::redelivered;
  move(x, item_state::pending, why, note, by);
  fail_if_lock_lacks(x);
}

void lineage_edit::fail_if_lock_lacks(item& x) {
  if (x.facts.lock_lacks.empty()) return;
  x.error = fmt::format("its lock cannot be filled in, since the event has no {{{}}}", x.facts.lock_lacks);
  move(x, item_state::failed, cause::lacked_lock, x.error);
  count(total::failed);
}

void lineage_edit::fail_by_hand(item& x) {
  if (x.error.empty()) x.error = cancelled_error;
  x.forced = false;
  move(x, item_state::failed, cause::cancelled);
  count(total::failed);
}

void lineage_edit::skip(item& x, cause why, std::string_view note) {
  x.ever_completed = x.ever_completed || !state_.publishes();
  move(x, item_state::skipped, why, note);
  count(total::skipped);
  if (auto& greatest = record().greatest; greatest && greatest->tuple == x.publishes && !greatest->published)
    greatest = {.tuple = greatest->tuple, .item = x.id, .skipped = true};
}

void lineage_edit::supersede(item& x, const retirement& why) {
  move(x, item_state::superseded, cause::superseded, name_of(why.reason), why.successor);
  x.superseded_by = why.successor;
  x.reason = why.reason;
  x.by_close = why.cover && why.cover->facts.role == item_role::closing;
  count(why.reason == supersede_reason::duplicate ? total::deduplicated : total::superseded);
}

item_ptr lineage_edit::put(const item_ptr& before, item&& after) {
  ensure(after.lease.has_value() == (after.state == item_state::processing), "a leased item is processing");
  if (!after.removed) record().active_at = now();
  const bool held = after.live() || belongs_in_mark_(state_, after);
  auto made = std::make_shared<const item>(std::move(after));
  apply({.before = before, .after = made, .held = held});
  return made;
}

void lineage_edit::erase(const item_ptr& x) {
  apply({.before = x});
}

item_ptr lineage_edit::take_in(const item_ptr& before, item&& after, bool held) {
  auto made = std::make_shared<const item>(std::move(after));
  apply({.after = made, .held = held});
  change_.items.back() = {before, made, held, held};
  return made;
}

void lineage_edit::hold_again(const item_ptr& x) {
  if (!state_.holds(*x)) apply({.before = x, .after = x, .held = true});
}

void lineage_edit::let_go(const item_ptr& x) {
  apply({.before = x, .after = x->removed ? nullptr : x});
}

void lineage_edit::retire(const retirement& why) {
  item x = *why.retired;
  supersede(x, why);
  put(why.retired, std::move(x));
}

void lineage_edit::apply(store::item_change change) {
  change.was_held = change.before && state_.holds(*change.before);
  if (change.was_held) state_.drop(*change.before);
  if (change.held) state_.add(change.after);

  const auto retained = [](const item_ptr& x) { return x && !x->removed ? 1 : 0; };
  const auto live = [](const item_ptr& x) { return x && x->live() ? 1 : 0; };
  const auto waiting = [](const item_ptr& x) { return x && x->waiting() ? 1 : 0; };
  record().waiting += waiting(change.after) - waiting(change.before);
  record().live += live(change.after) - live(change.before);
  // A record that was rebuilt after damage has counted too few.
  record().retained =
      std::max(record().live, record().retained + retained(change.after) - retained(change.before));
  change_.items.push_back(std::move(change));
}

void lineage_edit::remember_alias(std::string delivery_id, item_id of) {
  if (!delivery_id.empty()) change_.alias = {std::move(delivery_id), of, now()};
}

void lineage_edit::remember_import(std::string legacy_key) {
  change_.imported.push_back(std::move(legacy_key));
}

void lineage_edit::hand_over(const lane_name& to, const item& about, std::optional<carried_result> result) {
  change_.handovers.push_back({{about.id, stamp(), to}, std::move(result), about});
}

std::optional<store::lineage_change> lineage_edit::take_change() {
  const bool empty =
      record().retained == 0 && state_.size() == 0 && !record().greatest && record().ignored_heads.empty();
  const bool same = empty ? !change_.before : change_.before == record();
  const bool writes = !same || departure_ || !change_.items.empty() || change_.printed ||
                      change_.totals != per<total, std::int64_t>{};
  if (empty) {
    record() = {};
  } else if (writes) {
    record().stamp = at_.fresh;
    change_.after = record();
  }

  if (!writes) return std::nullopt;
  return std::move(change_);
}

}  // namespace headway::rules
