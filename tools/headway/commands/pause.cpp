#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command pause_command() {
  return terminal::pause_switch_command({.name = "pause",
                                         .group = "Operate",
                                         .summary = "Stop handing out a lane's work. It still accepts work.",
                                         .examples = "headway pause webhooks"});
}

}  // namespace headway::commands
