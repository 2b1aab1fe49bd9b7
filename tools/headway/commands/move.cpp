#include <fmt/format.h>

#include "store/base/text.hpp"
#include "tools/headway/terminal/passes.hpp"
#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command move_command() {
  struct arguments {
    std::string from;
    std::string to;
  };
  const auto given = std::make_shared<arguments>();
  return terminal::with_session(
      {.name = "move",
       .group = "Operate",
       .summary =
           "Move all that a lane has, once it is no longer configured.\n"
           "Items keep their ids and states. A lineage that has a run stays until you repeat the command.",
       .examples = "headway move webhooks plans",
       .options = {{"from", "FROM", "The lane that was renamed or removed.", &given->from, true},
                   {"to", "TO", "A lane of the same kind.", &given->to, true}}},
      [given](terminal::session& api) {
        const terminal::pass_sums moved =
            terminal::in_passes(api, client::lane_path(given->from, "/move"), {{"to", given->to}});
        if (api.json()) return;
        fmt::print("Moved {} to lane {}.\n", counted(moved.changed, "item"), printable(given->to));
        if (moved.protected_by_lease == 0) return;
        fmt::print("Left in lane {}, still running: {}. Run this command again once the runs have ended.\n",
                   printable(given->from), counted(moved.protected_by_lease, "lineage"));
        for (const std::string& key : moved.sample_keys) fmt::print("  {}\n", printable(key));
        if (const std::int64_t more = moved.protected_by_lease - std::ssize(moved.sample_keys); more > 0)
          fmt::print("  and {} more\n", more);
      });
}

}  // namespace headway::commands
