#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command status_command() {
  return terminal::with_session({.name = "status",
                                 .group = "Inspect",
                                 .summary = "Show each lane's depth and totals, and the runs saved.",
                                 .examples = "headway status\n"
                                             "headway status --json | jq '.lanes[].depth.pending'"},
                                [](terminal::session& api) {
                                  api.show(*api->get("/v1/lanes"), terminal::draw_lanes);
                                  if (api.json()) return;
                                  if (http::response nodes = api->send({"GET", "/v1/nodes"});
                                      nodes.status == 200)
                                    api.show(*client::document{std::move(nodes)}, terminal::draw_nodes);
                                });
}

}  // namespace headway::commands
