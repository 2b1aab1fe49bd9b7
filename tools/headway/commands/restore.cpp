#include "store/backup/restore.hpp"

#include <cstdio>

#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/maintenance/stores.hpp"

namespace headway::commands {
namespace {

struct restore_options {
  config::flags store;
  std::string file;
  bool replace = false;
  bool dry_run = false;
};

std::shared_ptr<store::backend> open_to_restore(const restore_options& given) {
  const store::location where = maintenance::locate(given.store);
  if (given.replace) return store::open(where, store::open_mode::replace);
  auto opened = store::open(where);
  if (!store::is_empty(*opened->read()))
    throw cli::failure{
        "there is a store already; add --replace to restore in its place, or name another folder with "
        "--data"};
  return opened;
}

int restore_store(const restore_options& given) {
  maintenance::shown_progress progress;
  const store::backup_summary found = store::read_backup(given.file, [](const store::row&) {}, progress);
  progress.end();
  fmt::print("{} is sound. It has {}, as of {}.\n", printable(given.file), maintenance::contents(found.rows),
             format_time(found.taken_at));
  if (found.rows.damaged > 0)
    fmt::print("It lacks {} of its store.\n", counted(found.rows.damaged, "damaged row"));
  if (given.dry_run) return 0;
  std::fflush(stdout);

  const auto [voided, parked] = store::restore(given.file, *open_to_restore(given), progress);
  progress.end();
  fmt::print("Restored, with {} pending again. Have the senders repeat what they sent after that time.\n",
             counted(voided, "leased item"));
  if (parked > 0)
    fmt::print(
        "Parked {} with `once`, which may have run since. `headway items --state parked` lists them.\n",
        counted(parked, "item"));
  return 0;
}

}  // namespace

cli::command restore_command() {
  const auto given = std::make_shared<restore_options>();
  return {.name = "restore",
          .group = "Operate",
          .summary =
              "Make a store from a backup\n\n"
              "Stop the server first. The whole file is verified before anything is written. Leases are\n"
              "voided, a run that was cancelled fails, an unfinished item with `once` is parked, and no id\n"
              "or revision is used again.",
          .examples =
              "headway restore headway.backup --data /var/lib/headway\n"
              "headway restore headway.backup --dry-run",
          .options = maintenance::with_store_options(
              given->store, {{"file", "FILE", "What headway backup wrote", &given->file, true},
                             {"--replace", "", "Restore in place of the store that is there, damaged or not",
                              &given->replace},
                             {"--dry-run", "", "Only verify the file", &given->dry_run}}),
          .run = [given] { return restore_store(*given); }};
}

}  // namespace headway::commands
