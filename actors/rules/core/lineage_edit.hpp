#pragma once

#include <optional>
#include <string_view>

#include "actors/rules/core/commands.hpp"
#include "actors/rules/core/decision_input.hpp"
#include "actors/rules/core/lineage.hpp"
#include "store/model/refusal.hpp"

namespace headway::rules {

/// Whether a lineage holds on to a finished item. Each kind of lane has its own answer.
using mark_test = bool (*)(const lineage& state, const item& finished);

/// A decision in the making: a copy of the lineage, and the change that leads to it. Every rule
/// goes through it, so that the two always agree.
class lineage_edit {
public:
  lineage_edit(const lineage& original, const decision_input& at, mark_test belongs_in_mark);

  const lineage& state() const { return state_; }
  lineage_record& record() { return state_.record(); }
  time_point now() const { return at_.now; }
  const recalled& stored() const { return at_.stored; }

  /// Whether it is of this lineage, and has not been removed.
  [[nodiscard]] bool owns(const item& x) const {
    return x.lane == change_.lane && x.key == change_.key && !x.removed;
  }
  /// Null unless the item was recalled, and the lineage owns it.
  [[nodiscard]] item_ptr recalled_item(item_id id) const;

  /// Greater than every serial of an earlier decision, and less than any of a later one.
  [[nodiscard]] serial stamp() const { return at_.fresh; }
  [[nodiscard]] serial draw() { return fresh_++; }

  /// An item with a new id and no history, for `put`.
  [[nodiscard]] item new_item(const item_facts& facts);
  [[nodiscard]] artifact keep_body(const packed_body& body, std::optional<producer> made_by = {});

  /// Moves an item to a state, clears what belonged to the old one, and records that.
  void move(item& x, item_state to, cause why, std::string_view note = {},
            std::optional<item_id> by = {}) const;

  /// Records something that happened to an item and left its state alone.
  void remark(item& x, cause why, std::string_view note = {}, std::optional<item_id> by = {}) const;

  /// Makes an item that is not leased pending, with its whole budget.
  void reopen(item& x, cause why, std::optional<item_id> by = {}, std::string_view note = {});

  /// Fails a waiting item whose lock could not be filled in, since it must not run without.
  void fail_if_lock_lacks(item& x);
  /// Fails an item at an operator's wish. An error that it has stays.
  void fail_by_hand(item& x);
  /// Ends an item for which there is nothing to do. It covers older ones, and its tuple is not taken again.
  void skip(item& x, cause why, std::string_view note = {});
  void supersede(item& x, const retirement& why);

  /// Replaces an item's record; `before` is null for a new item.
  item_ptr put(const item_ptr& before, item&& after);
  void erase(const item_ptr& x);

  /// Adds an item of another lane, which is `before` there.
  item_ptr take_in(const item_ptr& before, item&& after, bool held);
  /// Has what becomes of that lane's lineage committed together with this decision.
  void leave_behind(store::lineage_change departure) { departure_ = std::move(departure); }
  [[nodiscard]] const std::optional<store::lineage_change>& departure() const { return departure_; }

  /// Brings a finished item back from the store into the mark.
  void hold_again(const item_ptr& x);
  /// Takes a finished item out of the mark. One that is past its retention is gone with that.
  void let_go(const item_ptr& x);
  /// Supersedes a waiting or parked item.
  void retire(const retirement& why);

  void count(total which) { ++change_.totals[which]; }
  void keep_output(store::output_change printed) { change_.printed = std::move(printed); }
  void bring_result() { change_.brings_result = true; }
  void remember_alias(std::string delivery_id, item_id of);
  void remember_import(std::string legacy_key);
  void hand_over(const lane_name& to, const item& about, std::optional<carried_result> result = {});

  /// In order, so far.
  [[nodiscard]] const std::vector<store::item_change>& changed_items() const { return change_.items; }

  /// Says that this is one step, and the command must be decided again.
  void leave_unfinished() { unfinished_ = true; }

  [[nodiscard]] bool unfinished() const { return unfinished_; }

  /// Stamps the record and gives up the change. Nothing if there is nothing to write.
  [[nodiscard]] std::optional<store::lineage_change> take_change();
  /// Gives up the lineage as the change leaves it. The edit is over then.
  [[nodiscard]] lineage take_state() { return std::move(state_); }

private:
  void apply(store::item_change change);

  const decision_input& at_;
  mark_test belongs_in_mark_;
  lineage state_;
  store::lineage_change change_;
  std::optional<store::lineage_change> departure_;
  serial fresh_;
  bool unfinished_ = false;
};

}  // namespace headway::rules
