#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command resume_command() {
  return terminal::pause_switch_command({.name = "resume",
                                         .group = "Operate",
                                         .summary = "Hand out a paused lane's work again, and end its holds.",
                                         .examples = "headway resume webhooks"});
}

}  // namespace headway::commands
