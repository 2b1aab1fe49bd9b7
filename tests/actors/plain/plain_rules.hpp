// The coalescing rules in their plainest and slowest form, which tries every pair. It calls none of the
// real ones, and those are held to it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "store/model/lineage.hpp"
#include "store/model/policy.hpp"

namespace headway::test {

struct plain_rules {
  [[nodiscard]] bool newer(const item& y, const item& x) const;
  [[nodiscard]] bool stands_before(const item& first, const item& second) const;
  [[nodiscard]] bool repeats(const item& y, const item& x) const;
  [[nodiscard]] bool covers(const item& y, const item& x) const;
  /// As `covers`, whatever their work.
  [[nodiscard]] bool outdates(const item& y, const item& x) const;
  [[nodiscard]] bool covered(const item& x) const;
  [[nodiscard]] bool is_newest_cover(const item& y, const item& x) const;
  /// Whether a waiting item may be the next to be handed out.
  [[nodiscard]] bool may_go_next(const item& x) const;
  [[nodiscard]] bool overtaken(const item& barrier) const;
  /// What has to run again after that last run, or null.
  [[nodiscard]] const item* to_reopen(const item& last, bool forced) const;

  const lane_policy& policy;
  std::vector<const item*> items;  ///< The live ones and the mark.
  std::optional<settled_tie> settled;
  mutable std::map<item_id, std::set<item_id>> followed;  ///< Only saves time.
};

}  // namespace headway::test
