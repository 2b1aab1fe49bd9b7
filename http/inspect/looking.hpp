// What several of the routes look up. Both throw `refused`.
#pragma once

#include <vector>

#include "http/api/call.hpp"

namespace headway::http {

/// The lane of the query parameter `lane`, or else all that the caller may use.
[[nodiscard]] std::vector<lane_policy> lanes_in_view(const call& asked);

[[nodiscard]] task<lane_reading> read_lane(const service& api, lane_name lane, lineage_query query);

}  // namespace headway::http
