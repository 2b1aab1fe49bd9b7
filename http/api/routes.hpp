// The API's routes, a file for each group.
#pragma once

#include <vector>

#include "http/api/call.hpp"

namespace headway::http {

void add_enqueue_routes(std::vector<route>& routes);
void add_work_routes(std::vector<route>& routes);
void add_item_routes(std::vector<route>& routes);
void add_lane_routes(std::vector<route>& routes);
void add_group_routes(std::vector<route>& routes);
void add_import_routes(std::vector<route>& routes);
void add_bulk_routes(std::vector<route>& routes);

/// Refuses a legacy key once the lane's window for them has closed.
void expect_legacy_window(const call& asked);

}  // namespace headway::http
