#include <memory>

#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command actors_command() {
  struct arguments {
    std::string kind, lane, key, sort, cursor;
    std::int64_t limit = 20;
  };
  const auto given = std::make_shared<arguments>();
  return terminal::with_session(
      {.name = "actors",
       .group = "Inspect",
       .summary = "List the running actors, or show one's state in memory.",
       .examples = "headway actors --sort handled\n"
                   "headway actors supervisor             # leases, deadlines and budgets\n"
                   "headway actors writer                 # commit sizes and sync times\n"
                   "headway actors --key 'github:acme/app#7'",
       .options = {{"kind", "KIND", "supervisor, writer, lane or lineage.", &given->kind},
                   {"--lane", "LANE", "Only this lane's.", &given->lane},
                   {"--key", "KEY", "Only this lineage's, such as acme/app#7.", &given->key},
                   {"--sort", "ORDER", "mailbox (the default), handled, restarts, idle or key.",
                    &given->sort},
                   {"--limit", "N", "How many lineage actors, up to 1000. Default 20.", &given->limit},
                   {"--cursor", "CURSOR", "Go on where a list ended.", &given->cursor}}},
      [given](terminal::session& api) {
        const bool few = !given->key.empty() || (!given->kind.empty() && given->kind != "lineage");
        const std::string filter = client::query({{"kind", given->kind},
                                                  {"lane", given->lane},
                                                  {"key", api.lineage_for(given->key, given->lane).key},
                                                  {"sort", given->sort},
                                                  {"detail", few ? "true" : ""},
                                                  {"limit", std::to_string(given->limit)},
                                                  {"cursor", given->cursor}});
        api.show(*api->get("/v1/actors" + filter), terminal::draw_actors);
      });
}

}  // namespace headway::commands
