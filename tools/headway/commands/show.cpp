#include <memory>

#include <fmt/core.h>
#include <unistd.h>

#include "tools/headway/terminal/session.hpp"

namespace headway::commands {
namespace {

void show_payload(terminal::session& api, const std::string& id) {
  const std::string bytes = client::accepted(api->send({"GET", terminal::item_path(id, "/body")}));
  if (isatty(STDOUT_FILENO) != 1) {
    fmt::print("{}", bytes);
    return;
  }
  terminal::page out;
  out.block(bytes, "", terminal::tone::plain);
  out.print();
}

void show_item(terminal::session& api, const std::string& id) {
  api.show(*api.explained(api->get(terminal::item_path(id))), terminal::draw_item);
}

}  // namespace

cli::command show_command() {
  struct arguments {
    std::string id;
    bool payload = false;
  };
  const auto given = std::make_shared<arguments>();
  return terminal::with_session(
      {.name = "show",
       .group = "Inspect",
       .summary = "Show one item: why it is in its state, its facts and its history.",
       .examples = "headway show 42\n"
                   "headway show 42 --payload | jq .pull_request.title",
       .options = {{"id", "ID", "The item, as `headway items` lists it.", &given->id, true},
                   {"--payload", "", "Print its body instead; to a file or pipe, byte for byte.",
                    &given->payload}}},
      [given](terminal::session& api) { (given->payload ? show_payload : show_item)(api, given->id); });
}

}  // namespace headway::commands
