#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "store/base/text.hpp"
#include "store/copy.hpp"
#include "store/open.hpp"
#include "store/view.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/cli/progress.hpp"
#include "tools/headway/config/secrets.hpp"
#include "tools/headway/maintenance/stores.hpp"

namespace headway::commands {
namespace {

struct migrate_flags {
  std::string from;
  std::string to;
  bool replace = false;
};

/// What is wrong with it is said without quoting it, since it may hold a password.
store::location place_named(std::string_view argument, const std::string& written) {
  const auto text = config::resolve_secret(written);
  if (!text) throw cli::usage_error{printable(fmt::format("{} {}", argument, text.error()))};
  const std::size_t max_size = config::settings{}.max_store;
  if (store::is_postgres_url(*text)) return {.max_size = max_size, .url = *text};
  if (text->contains("://") || text->contains('=') || *text != written)
    throw cli::usage_error{fmt::format("{} is neither a folder nor a postgresql:// URL", argument)};
  return {.folder = written, .max_size = max_size};
}

void report_migration(store::backend& copied, const store::location& from, const store::location& to,
                      std::int64_t rows) {
  fmt::print("Copied {} from {} to {}. Read back, every table is the same in both.\n", counted(rows, "row"),
             describe(from), describe(to));
  for (const auto& [name, lane] : store::view{copied}.lanes()) {
    std::string depths;
    for (const auto& [state, word] : enumerators<item_state>)
      if (lane.depth[state] > 0)
        depths += fmt::format("{}{} {}", depths.empty() ? "" : ", ", lane.depth[state], word);
    fmt::print("  {}: {}\n", printable(name.value), depths.empty() ? "empty" : depths);
  }
  fmt::print("The old store is still there; do not serve from both. {}\n",
             to.url.empty()
                 ? "Next, take `store` out of the configuration, and set `data` to the folder."
                 : "Next, set `store` in the configuration, and every secret that was in the data folder.");
}

int migrate(const migrate_flags& given) {
  const store::location from = place_named("FROM", given.from);
  store::location to = place_named("TO", given.to);

  // Opening it for this process alone would create a store where a mistyped name has none.
  std::ignore = maintenance::open_existing(from);
  const auto source = store::open(from);
  store::view original{*source};

  // A folder's store takes more room than the bare rows.
  to.max_size = std::max(to.max_size, 4 * source->space().used);
  const auto target = store::open(to, given.replace ? store::open_mode::replace : store::open_mode::write);
  if (!is_empty(*target->read()))
    throw cli::failure{
        fmt::format("{} already holds a store, or part of one; add --replace to replace it", describe(to))};

  maintenance::shown_progress progress;
  const std::int64_t rows = copy(original.rows(), *target, progress).total();
  if (const auto differing = first_difference(original.rows(), *target->read(), progress))
    throw cli::failure{fmt::format("the copy differs from the original in the table {}; do not use it",
                                   name_of(*differing))};
  progress.end();
  report_migration(*target, from, to, rows);
  return 0;
}

}  // namespace

cli::command migrate_command() {  // NOLINT(misc-use-internal-linkage): commands.inc declares it.
  const auto given = std::make_shared<migrate_flags>();
  return {
      .name = "migrate",
      .group = "Operate",
      .summary =
          "Copy a stopped store into PostgreSQL, or back into a folder\n"
          "It compares the two at the end, and leaves the old store as it was.",
      .examples =
          "headway migrate headway-data env:HEADWAY_STORE\n"
          "headway migrate postgresql://headway@db.internal/headway headway-data --replace",
      .options = {{"from", "FROM", "A data folder, or a PostgreSQL URL, which may be env:NAME or file:PATH",
                   &given->from, true},
                  {"to", "TO", "Likewise", &given->to, true},
                  {"--replace", "", "Replace the store that TO already holds", &given->replace}},
      .run = [given] { return migrate(*given); }};
}

}  // namespace headway::commands
