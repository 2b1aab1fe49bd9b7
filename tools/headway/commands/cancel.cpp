#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command cancel_command() {
  return terminal::item_command({.name = "cancel",
                                 .group = "Operate",
                                 .summary = "Mark waiting or parked items as failed.",
                                 .examples = "headway cancel 42 43"});
}

}  // namespace headway::commands
