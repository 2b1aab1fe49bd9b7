#include <memory>

#include <fmt/format.h>

#include "store/base/text.hpp"
#include "tools/headway/terminal/session.hpp"

namespace headway::commands {

cli::command items_command() {
  struct arguments {
    std::string lane, key, state, delivery_id, group, repository, cursor;
    bool waiting_forks = false;
    std::int64_t limit = 20;
  };
  const auto given = std::make_shared<arguments>();
  return terminal::with_session(
      {.name = "items",
       .group = "Inspect",
       .summary = "List items, newest first.",
       .examples = "headway items --state failed\n"
                   "headway items --lane webhooks --key 'github:acme/app#7' --json",
       .options = {{"--lane", "LANE", "Only this lane's.", &given->lane},
                   {"--key", "KEY", "Only this lineage's, as acme/app#7 or a forge's URL.", &given->key},
                   {"--state", "STATE", "Only those in this state.", &given->state},
                   {"--delivery-id", "TEXT", "Only the one that came with this id.", &given->delivery_id},
                   {"--group", "NAME", "Only this group's.", &given->group},
                   {"--repository", "NAME", "Only this repository's, such as acme/app.", &given->repository},
                   {"--waiting-forks", "", "Only forks' newest heads that wait to be allowed.",
                    &given->waiting_forks},
                   {"--limit", "N", "How many, up to 1000. Default 20.", &given->limit},
                   {"--cursor", "CURSOR", "Go on where a list ended.", &given->cursor}}},
      [given](terminal::session& api) {
        const auto [key, commit, others] = api.lineage_for(given->key, given->lane);
        const auto page_from = [&](const std::string& cursor) {
          return api->get("/v1/items" + client::query({{"lane", given->lane},
                                                       {"key", key},
                                                       {"head", commit},
                                                       {"state", given->state},
                                                       {"delivery_id", given->delivery_id},
                                                       {"group", given->group},
                                                       {"repository", given->repository},
                                                       {"waiting_forks", given->waiting_forks ? "true" : ""},
                                                       {"limit", std::to_string(given->limit)},
                                                       {"cursor", cursor}}));
        };
        // The server looks through only so many items for one page.
        client::document page = page_from(given->cursor);
        while (!page->at("/items/0") && page->string_at("/next")) page = page_from(page->text_at("/next"));
        api.show(*page, terminal::draw_items);
        if (!others.empty() && !api.json())
          fmt::print("That is the key {}. It may also mean {}.\n", printable(key),
                     printable(fmt::to_string(fmt::join(others, ", "))));
      });
}

}  // namespace headway::commands
