#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command park_command() {
  return terminal::item_command({.name = "park",
                                 .group = "Operate",
                                 .summary = "Set waiting items aside until they are retried.",
                                 .examples = "headway park 42 43"});
}

}  // namespace headway::commands
