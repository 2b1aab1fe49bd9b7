#include <memory>
#include <string>
#include <vector>

#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command park_command() {
  const auto ids = std::make_shared<std::vector<std::string>>();
  return terminal::with_session(
      {.name = "park",
       .group = "Operate",
       .summary = "Set waiting items aside until they are retried.",
       .examples = "headway park 42 43",
       .options = {{"id", "ID", "Items, as `headway items` lists them.", ids.get(), true}}},
      [ids](terminal::session& api) { terminal::change_items(api, *ids, "park"); });
}

}  // namespace headway::commands
