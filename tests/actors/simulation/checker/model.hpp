// The checker's own picture of a lineage. Nothing in this folder calls the rules: it restates them
// in the slowest and plainest way, over every item there has been.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <tuple>

#include "store/model/item.hpp"
#include "store/model/lineage.hpp"
#include "store/model/policy.hpp"

namespace headway::sim {

/// Within a lineage, results supersede each other if they have the same source, work and number.
using result_origin = std::tuple<std::string, std::string, std::int64_t>;

[[nodiscard]] inline result_origin origin_of(const item& x) {
  return {x.facts.source, x.facts.work_name(), *x.facts.number};
}

struct lineage_model {
  [[nodiscard]] auto items() const { return std::views::values(by_id); }
  [[nodiscard]] bool any(const auto& matches) const { return std::ranges::any_of(items(), matches); }

  const lane_policy* policy = nullptr;
  std::map<item_id, item> by_id;  ///< The removed ones too, until the lineage is forgotten.

  std::set<item_id> held;  ///< Live or in the mark, by the engine's word.
  std::optional<settled_tie> settled;
  std::optional<settled_tie> settled_before;  ///< The change that is being checked.
  std::optional<latest_run> last_run;
  std::vector<std::pair<std::string, std::string>> completed_heads;
  std::optional<std::string> push_work;
  std::string group;
  std::set<item_id> forced_items;
  std::set<std::string> forced_heads;  ///< Of a stranger's fork.
  std::optional<review_tuple> last_issued;
  item_id last_issued_to;
  std::map<std::string, result_origin> result_keys;
  bool has_dropped_result_keys =
      false;  ///< It has had more than a lineage keeps, so none of them is checked.

  std::optional<review_tuple> fence;
  std::set<review_tuple> published;
  std::set<review_tuple> skipped;
  std::set<review_tuple> imported;
  std::set<review_tuple> fences_asked_for;  ///< By an operator.
  bool fence_was_lowered = false;
};

inline void follow_result_keys(lineage_model& lineage, const std::optional<lineage_record>& stored) {
  constexpr std::size_t kept = 64;
  if (stored && stored->result_keys.size() >= kept) lineage.has_dropped_result_keys = true;
}

/// Whether an item's record says that the latest thing to happen to it had that cause.
[[nodiscard]] inline bool last_cause_is(const item& x, cause why) {
  return !x.history.empty() && x.history.back().why == why;
}

}  // namespace headway::sim
