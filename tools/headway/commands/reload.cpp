
#include "tools/headway/terminal/session.hpp"

namespace headway::commands {
namespace {

void draw_reload(terminal::page& out, const http::json_view& reply) {
  const auto list = [&](std::string_view pointer, const char* title, terminal::tone look) {
    const std::vector<http::json_view> all = reply.elements_at(pointer);
    if (!all.empty()) out.line({{title, look}});
    for (const http::json_view& each : all) out.line({"  " + each.text_at("")});
  };
  if (reply.elements_at("/changed").empty()) out.line({"Reloaded. Nothing has changed."});
  list("/changed", "Reloaded. These have changed:", terminal::tone::plain);
  list("/needs_restart", "These change only with a restart:", terminal::tone::yellow);
  list("/warnings", "Warnings:", terminal::tone::yellow);
}

}  // namespace

cli::command reload_command() {
  return terminal::with_session(
      {.name = "reload",
       .group = "Operate",
       .summary =
           "Have the server read its configuration again.\n"
           "No webhook is refused, no lease is lost and no command is stopped. A bad file changes nothing.",
       .examples =
           "headway reload\nheadway reload --api http://10.0.0.6:8081   # each node of a cluster in turn"},
      [](terminal::session& api) { api.show(*api->post("/v1/reload"), draw_reload); });
}

}  // namespace headway::commands
