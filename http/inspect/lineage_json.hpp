#pragma once

#include <cstddef>
#include <optional>

#include <boost/json/object.hpp>

#include "actors/readings.hpp"
#include "store/view.hpp"

namespace headway::http {

inline constexpr std::size_t max_lineage_page = 200;

struct lineage_request {
  lineage_key key;
  std::optional<item_id> focus;
  std::optional<item_id> before;  ///< The cursor.
  std::size_t limit = 50;
};

/// A page of a lineage's items with their explanations, all from one snapshot. Nothing if the store
/// has never heard of the key, or has forgotten it.
[[nodiscard]] std::optional<boost::json::object> lineage_json(store::view& stored, const lane_policy& lane,
                                                              const lane_reading& live,
                                                              const lineage_request& asked, time_point now);

}  // namespace headway::http
