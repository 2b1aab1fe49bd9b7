#include "tools/terminal/session.hpp"

namespace headway::commands {

cli::command status_command() {
  return terminal::with_session(
      {.name = "status",
       .group = "Inspect",
       .summary = "Show each lane's depth and totals, and the runs saved.",
       .examples = "headway status\n"
                   "headway status --json | jq '.lanes[].depth.pending'"},
      [](terminal::session& api) { api.show(*api->get("/v1/lanes"), terminal::draw_lanes); });
}

}  // namespace headway::commands
