#include "tools/headway/config/job_host.hpp"

#include <fmt/core.h>

#include "store/base/system.hpp"

namespace headway::config {

worker::job_host job_host_for(const settings& loaded) {
  worker::job_host host{loaded.sources, loaded.secrets, loaded.data, {loaded.file}};
  for (const std::string_view prefix = "file:"; const secret_origin& each : loaded.secret_origins)
    if (each.place.starts_with(prefix)) host.own_files.emplace_back(each.place.substr(prefix.size()));
  // PostgreSQL's client reads these by itself.
  for (const char* name : {"PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY"})
    if (const auto file = environment_variable(name)) host.own_files.emplace_back(*file);
  return host;
}

void check_machine_for(const lane_settings& lane, const settings& loaded) {
  try {
    if (lane.command) std::ignore = worker::find_program(lane.command->argv.front());
    if (lane.job && lane.job->concurrency > 0) worker::check_machine_for(*lane.job, job_host_for(loaded));
  } catch (const std::runtime_error& cause) {
    throw cli::failure{fmt::format("{}: {}", lane.table(), cause.what())};
  }
}

}  // namespace headway::config
