// The one door to the rules. They read no clock, disk, socket or random source: values go in, and
// what to write and to answer comes out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/rules/core/commands.hpp"
#include "actors/rules/core/decision_input.hpp"
#include "actors/rules/core/lineage.hpp"
#include "store/model/refusal.hpp"

namespace headway::rules {

/// What a command needs from the store, because the lineage may not hold it.
struct needs {
  std::vector<item_id> items;
  std::optional<review_tuple> from_tuple;  ///< The first `tuple_limit` items from it on.
  std::size_t tuple_limit = 0;
  std::vector<std::string> legacy_keys;  ///< Which of these have been imported.
  std::optional<std::pair<item_id, output_ref>> output;
  std::optional<lane_name> leaving;  ///< The lineage of the same key in this lane.
};

struct decision {
  lineage next;                                 ///< To adopt once the change is committed.
  std::optional<store::lineage_change> change;  ///< Nothing if there is nothing to write.
  answer reply;
  bool unfinished = false;  ///< One step of several: commit it, and decide the same command again.
  bool untidy = false;      ///< A `tidy` should follow.
  std::optional<store::lineage_change>
      departure;  ///< In the lane that a move takes from. It goes before `change`.
};

[[nodiscard]] std::optional<needs> needs_of(const lineage& state, const command& asked);
[[nodiscard]] serial serials_for(const command& asked);
/// The revisions of later claims must be above it. Zero if the command names none.
[[nodiscard]] std::int64_t greatest_revision_in(const command& asked);

/// Whether a command leaves the items and the next visit of a lineage that is ready as they are. It is then
/// decided just as well on the record alone, so that adding to a backlog does not cost loading it.
[[nodiscard]] bool only_appends(const lane_policy& policy, const command& asked);
[[nodiscard]] bool is_ready(const lineage_record& record, time_point now);

/// An item that the command would supersede, or hand out although it is tied, if the forge has not been asked
/// about it yet.
[[nodiscard]] item_ptr unchecked_head(const lineage& state, const command& asked);

[[nodiscard]] result<decision> decide(const lineage& state, const command& asked, const decision_input& at);

}  // namespace headway::rules
