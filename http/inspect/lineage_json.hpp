#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include <boost/json/object.hpp>

#include "actors/rules/explain.hpp"
#include "store/view.hpp"

namespace headway::http {

inline constexpr std::size_t max_lineage_page = 200;

struct lineage_request {
  lineage_key key;
  std::optional<item_id> focus;
  std::optional<item_id> before;  ///< The cursor.
  std::size_t limit = 50;
  std::function<bool(const lane_name&)> may_see;  ///< Other lanes, which have its results.
};

struct lineage_page {
  boost::json::object page;
  /// When its latest webhook arrived, unless it has been closed or this is not its first page.
  std::optional<time_point> awaits_more_since;
  std::string lock;  ///< Of its next item. Its explanation is whole only if `live` tells of that.
};

/// A page of a lineage's items with their explanations, all from one snapshot. Nothing if the store
/// has never heard of the key, or has forgotten it. `live` need not have what the store knows.
[[nodiscard]] std::optional<lineage_page> lineage_json(store::view& stored, const lane_policy& lane,
                                                       rules::lane_situation live,
                                                       const lineage_request& asked);

/// The item, or if its result has been moved, a copy whose `result_in` names the lane that has it now.
[[nodiscard]] item_ptr following_its_result(store::view& stored, item_ptr x);

/// The publication of the result of an item's latest claim, if there is one.
[[nodiscard]] std::optional<boost::json::object> result_json(store::view& stored, const item& x);

/// The focus of a lineage's first page. Null if it has no item.
[[nodiscard]] item_ptr item_that_counts(store::view& stored, const lane_policy& lane, const lineage_key& key);

}  // namespace headway::http
