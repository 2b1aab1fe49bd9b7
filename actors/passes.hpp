// What an operator does to a whole lane, in bounded passes. A pass is planned on a snapshot, which is all
// that a dry run does. Applying it asks the lineages, which judge again.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "actors/rules/core/commands.hpp"
#include "actors/rules/core/item_tree.hpp"
#include "store/model/policy.hpp"
#include "store/view.hpp"

namespace headway {

/// Where a pass begins: at a lineage's row, and at a place that each kind of pass reads in its own way.
struct pass_cursor {
  std::string row;
  rules::sort_key place = rules::selection{}.from;
};

struct pass_plan {
  struct example {
    item_ptr item;
    std::optional<supersede_reason> reason;
  };

  std::vector<std::pair<lineage_key, rules::command>> commands;
  std::size_t eligible = 0;
  std::size_t protected_by_lease = 0;
  std::vector<example> sample;
  std::optional<pass_cursor> next;
};

/// Retires up to `limit` publications that are below their fence, or duplicates.
[[nodiscard]] pass_plan plan_reconcile(store::view& stored, const lane_policy& lane, const pass_cursor& from,
                                       std::size_t limit);

struct bulk_request {
  rules::bulk_action action = rules::bulk_action::retry;
  store::item_filter filter;  ///< It names one lane and a state.
  bool apply = false;
};

/// For a first pass that leaves out this item and all newer ones.
[[nodiscard]] pass_cursor bulk_cursor_before(item_id id);

/// A pass that applies takes each lineage's items together. So it has more than the filter's limit only if
/// one lineage has. `now` must be no earlier than the snapshot.
[[nodiscard]] pass_plan plan_bulk(store::view& stored, const bulk_request& asked, const pass_cursor& from,
                                  time_point now);

/// `eligible` counts unfinished items. `protected_by_lease` counts the lineages that stay, and `sample` has
/// the runs that keep them.
struct move_plan {
  std::map<std::string, limits> overrides;  ///< The old lane's, by group.
  store::transaction keys;                  ///< To save.
  pass_plan lineages;                       ///< For the new lane.
};

[[nodiscard]] move_plan plan_move(store::view& stored, const lane_name& old_lane, const lane_name& new_lane,
                                  const pass_cursor& from);

}  // namespace headway
