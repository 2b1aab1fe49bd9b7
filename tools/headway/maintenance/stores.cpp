#include "tools/headway/maintenance/stores.hpp"

#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

#include "store/base/text.hpp"
#include "store/meta.hpp"

namespace headway::maintenance {

std::vector<cli::option> with_store_options(config::flags& into, std::vector<cli::option> own) {
  for (cli::option& each : config::server_options(into))
    if (each.name == "--config" || each.name == "--data") own.push_back(std::move(each));
  return own;
}

store::location locate(const config::flags& given) {
  const config::settings settings = config::load(given);
  return {settings.data, settings.max_store, settings.store};
}

std::shared_ptr<store::backend> open_existing(const store::location& where) {
  auto opened = store::open(where, store::open_mode::read);
  store::view stored{*opened};
  try {
    store::expect_usable(stored);
  } catch (const store::damaged&) {  // NOLINT(bugprone-empty-catch): the command reports it with the rest.
  }
  return opened;
}

std::string contents(const store::row_counts& rows) {
  return fmt::format("{} in {}", counted(rows.sound[store::table::by_state], "item"),
                     counted(rows.sound[store::table::lineages], "lineage"));
}

void shown_progress::print(std::string_view line) {
  if (isatty(STDERR_FILENO) == 1) std::fputs("\r\x1b[K", stderr);
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

}  // namespace headway::maintenance
