#pragma once

#include "tools/headway/config/settings.hpp"
#include "tools/headway/worker/job/job_runner.hpp"

namespace headway::config {

/// With every file that the settings were read from.
[[nodiscard]] worker::job_host job_host_for(const settings& loaded);

}  // namespace headway::config
