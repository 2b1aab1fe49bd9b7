// Rules and routes that can never match.
#pragma once

#include <string>
#include <vector>

#include "tools/headway/config/settings.hpp"

namespace headway::config {

using doubt_list = std::vector<std::string>;

void doubt_rules(const settings& loaded, doubt_list& doubts);
void doubt_routes(const http::source& from, doubt_list& doubts);

[[nodiscard]] std::vector<const http::source*> sources_feeding(const lane_name& lane, const settings& loaded);
/// With and without their actions.
[[nodiscard]] std::vector<std::string> known_events(const http::source& from);

}  // namespace headway::config
