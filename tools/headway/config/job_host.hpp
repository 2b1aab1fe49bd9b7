// What the lanes' workers need from the settings and from this machine.
#pragma once

#include "tools/headway/config/settings.hpp"
#include "tools/headway/worker/job/job_runner.hpp"

namespace headway::config {

/// With every file that the settings were read from.
[[nodiscard]] worker::job_host job_host_for(const settings& loaded);

/// Throws `cli::failure`, naming the lane, if a server could not start the lane's runs here.
void check_machine_for(const lane_settings& lane, const settings& loaded);

}  // namespace headway::config
