// Rules and routes that can never match.
#pragma once

#include <string>
#include <vector>

#include "tools/headway/config/settings.hpp"

namespace headway::config {

using doubt_list = std::vector<std::string>;

/// The sources that deliver to each lane. It has every lane.
using feeders = std::map<lane_name, std::vector<const http::source*>>;

[[nodiscard]] feeders feeders_in(const settings& loaded);

void doubt_shaping(const settings& loaded, const feeders& feeding, doubt_list& doubts);
void doubt_routes(const http::source& from, doubt_list& doubts);

/// The event that a name probably stands for, if it is none of theirs itself. A sender may have events that
/// we do not know, so only one that is nearly a known one is doubted.
[[nodiscard]] std::optional<std::string> event_meant_by(const std::string& name,
                                                        const std::vector<const http::source*>& sources);

}  // namespace headway::config
