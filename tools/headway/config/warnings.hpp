// What to tell people about settings that have loaded.
#pragma once

#include <string>
#include <vector>

#include "tools/headway/config/settings.hpp"

namespace headway::config {

/// Such as `runs ./plan.sh, 4 at a time`. A URL's path and a command's arguments are left out, since
/// they may hold secrets.
[[nodiscard]] std::string who_works_on(const lane_settings& lane);

/// What is allowed, but is more likely a mistake than meant.
[[nodiscard]] std::vector<std::string> doubts_about(const settings& loaded);

}  // namespace headway::config
