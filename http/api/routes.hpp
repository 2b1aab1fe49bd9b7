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

}  // namespace headway::http
