// What a decision asks the store to do.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "store/model/body.hpp"
#include "store/model/chart.hpp"
#include "store/model/handover.hpp"
#include "store/model/ignored.hpp"
#include "store/model/limits.hpp"
#include "store/model/lineage.hpp"
#include "store/model/repository.hpp"

namespace headway::store {

/// `before` is null for a new item, `after` for one that is erased.
struct item_change {
  item_ptr before;
  item_ptr after;
  bool was_held = false;  ///< Live or in the mark, and so loaded with the lineage.
  bool held = false;

  /// Whether the item is new, or has come into another state.
  [[nodiscard]] bool moves() const { return after && (!before || before->state != after->state); }
  /// Whether the item comes from another lane. It keeps its id, its body and its outputs.
  [[nodiscard]] bool changes_lane() const { return before && after && before->lane != after->lane; }
};

/// Where a delivery id leads.
struct delivery_record {
  item_id item;
  lane_name lane;
  lineage_key key;
  bool alias = false;  ///< The delivery made no item of its own.
};

/// The delivery id of a publication that made no item. It is kept for the lane's retention.
struct delivery_alias {
  std::string delivery_id;
  item_id item;
  time_point received_at;
};

/// Replaces an attempt's output, unless the store is full.
struct output_change {
  item_id item;
  serial run = 0;
  output text;
};

/// One decision about one lineage. It holds only if the stored lineage still has the stamp of
/// `before`, the delivery ids that it brings are unknown in its lane, and no other lineage has its new
/// result keys.
struct lineage_change {
  lane_name lane;
  lineage_key key;
  std::optional<lineage_record> before;
  std::optional<lineage_record> after;
  std::vector<item_change> items;                       ///< In order; an item may change more than once.
  std::vector<std::pair<body_id, packed_body>> bodies;  ///< Those no item names any more are erased.
  std::optional<delivery_alias> alias;
  std::vector<std::string> imported;  ///< Legacy keys, which are remembered for ever.
  per<total, std::int64_t> totals;
  std::vector<handover> handovers;
  bool brings_result = false;            ///< Of an item that the store has, so it is no new work.
  std::optional<output_change> printed;  ///< Those that no item names any more are erased.
  bool departs = false;  ///< The next change of its transaction takes its items to another lane.
};

/// The spellings of the result keys that one record has and the other lacks.
[[nodiscard]] inline std::vector<lineage_key> result_keys_only_in(
    const std::optional<lineage_record>& one, const std::optional<lineage_record>& other) {
  std::vector<lineage_key> found;
  if (!one) return found;
  for (const result_key& each : one->result_keys)
    if (!other || std::ranges::count(other->result_keys, each.spelled, &result_key::spelled) == 0)
      found.push_back(each.spelled);
  return found;
}

/// Sets up a lane that is new, or that has never had work.
struct lane_change {
  lane_name lane;
  lane_kind kind = lane_kind::coalescing;
};

struct pause_change {
  lane_name lane;
  bool paused = false;
};

/// Sets a named value that a chore needs after a restart, such as a cursor.
struct note_change {
  std::string name;
  std::string text;
};

/// An empty record is erased.
struct limit_change {
  lane_name lane;
  named_limit_record set;
};

/// It holds only if the delivery id is unknown in the lane.
struct alias_addition {
  lane_name lane;
  lineage_key key;
  delivery_alias alias;

  [[nodiscard]] delivery_record record() const { return {alias.item, lane, key, true}; }
};

/// Has another lane remember a legacy key.
struct import_move {
  lane_name from;
  lane_name to;
  std::string stored_key;  ///< As a part of a row's key, since a long one is stored only as its digest.
};

struct alias_removal {
  lane_name lane;
  delivery_alias alias;
};

struct handover_removal {
  handover_id id;
};

struct repository_removal {
  repository_sighting seen;
};

struct ignored_removal {
  std::int64_t order = 0;
};

using change = std::variant<lineage_change, lane_change, pause_change, note_change, limit_change,
                            alias_addition, alias_removal, import_move, handover_removal, repository_name,
                            repository_removal, chart_hour, ignored_webhook, ignored_removal>;

/// Changes that happen together or not at all.
using transaction = std::vector<change>;

enum class commit_status {
  done,
  conflict,  ///< A precondition does not hold.
  refused,   ///< Nothing was written: there is no room.
  unknown,   ///< It may or may not have been written, so nothing in memory can be trusted.
};

struct commit_result {
  commit_status status = commit_status::done;
  std::string detail;
  std::optional<delivery_record> known;  ///< The delivery behind a conflict, if one was.
};

}  // namespace headway::store
