#include <fmt/core.h>

#include "store/backup/restore.hpp"
#include "store/base/text.hpp"
#include "store/check/audit.hpp"
#include "tools/headway/maintenance/stores.hpp"

namespace headway::commands {
namespace {

struct check_options {
  config::flags store;
  bool repair = false;
};

/// Prints each problem, and returns how many there are.
std::int64_t list_problems(store::backend& of, maintenance::shown_progress& progress) {
  std::int64_t problems = 0;
  const auto print = [&](const store::finding& fault) {
    ++problems;
    progress.print(printable(fault.what));
  };
  if (const auto rows = of.read(); !store::is_empty(*rows)) store::audit(*rows, print, progress);
  progress.end();
  return problems;
}

/// Damage to a key puts a table out of order, which no change in place can mend. So what is sound is
/// taken out, and a new store is built from it.
void repair_store(const store::location& where, maintenance::shown_progress& progress) {
  const std::filesystem::path salvage = where.folder / "repair.backup";
  std::filesystem::create_directories(where.folder);
  store::write_backup(*store::open(where)->read(), salvage, progress);
  progress.end();
  const auto rebuilt = store::open(where, store::open_mode::replace);
  try {
    store::rebuild(salvage, *rebuilt, progress);
  } catch (const store::failure& cause) {
    throw cli::failure{fmt::format("{}\nAll that was sound is in {}. Restore that, with --replace.",
                                   cause.what(), salvage.string())};
  }
  if (list_problems(*rebuilt, progress) > 0) throw cli::failure{"these problems remain; restore a backup"};
  std::filesystem::remove(salvage);
}

int check_store(const check_options& given) {
  const store::location where = maintenance::locate(given.store);
  maintenance::shown_progress progress;
  const std::int64_t problems = list_problems(*maintenance::open_existing(where), progress);
  if (problems == 0) {
    fmt::print("The store is sound.\n");
    return 0;
  }
  if (!given.repair) {
    fmt::print("Found {}. Stop the server and run headway check --repair, or restore a backup.\n",
               counted(problems, "problem"));
    return 1;
  }
  repair_store(where, progress);
  fmt::print(
      "Repaired {}, and the store is sound. Any item named above as damaged or lost is gone, with its\n"
      "delivery id, so its sender can repeat it.\n",
      counted(problems, "problem"));
  return 0;
}

}  // namespace

cli::command check_command() {
  const auto given = std::make_shared<check_options>();
  return {.name = "check",
          .group = "Operate",
          .summary =
              "Verify every checksum, body, index and count in the store\n\n"
              "It names what is wrong, and then ends with status 1. The server may be running, except for\n"
              "a repair, which needs disk space for two more copies of the store. To verify a backup file,\n"
              "use `headway restore --dry-run`.",
          .examples =
              "headway check --data /var/lib/headway\n"
              "headway check --repair",
          .options = maintenance::with_store_options(
              given->store,
              {{"--repair", "", "Drop what is unreadable, and rebuild indexes and counts", &given->repair}}),
          .run = [given] { return check_store(*given); }};
}

}  // namespace headway::commands
