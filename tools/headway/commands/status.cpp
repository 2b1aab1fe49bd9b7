#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command status_command() {
  return terminal::with_session(
      {.name = "status",
       .group = "Inspect",
       .summary = "Show each lane's depth and totals, and the runs saved.",
       .examples = "headway status\n"
                   "headway status --json | jq '.lanes[].depth.pending'"},
      [](terminal::session& api) {
        api.show(*api->get("/v1/lanes"), terminal::draw_lanes);
        if (api.json()) return;
        for (const auto& [target, draw] : {std::pair{"/v1/server", &terminal::draw_sources},
                                           {"/v1/turned-away", &terminal::draw_refusals},
                                           {"/v1/nodes", &terminal::draw_nodes}})
          if (http::response reply = api->send({"GET", target}); reply.status == 200)
            api.show(*client::document{std::move(reply)}, draw);
      });
}

}  // namespace headway::commands
