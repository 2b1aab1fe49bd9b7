#include "tools/headway/terminal/passes.hpp"

namespace headway::commands {

cli::command cancel_command() {
  const auto chosen = std::make_shared<terminal::item_choice>();
  return terminal::with_session(
      {.name = "cancel",
       .group = "Operate",
       .summary = "Mark waiting or parked items as failed.",
       .examples = "headway cancel 42 43\n"
                   "headway cancel --all pending --lane reviews --group acme",
       .options = terminal::choice_options(*chosen, "pending, retryable or parked")},
      [chosen](terminal::session& api) { terminal::change_chosen(api, *chosen, "cancel", "Cancelled"); });
}

}  // namespace headway::commands
