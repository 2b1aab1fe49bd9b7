#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/maintenance/half_pace.hpp"
#include "tools/headway/maintenance/stores.hpp"

namespace headway::commands {
namespace {

struct backup_options {
  config::flags store;
  std::string file;
  bool fast = false;
};

int back_up(const backup_options& given) {
  const auto source = maintenance::open_existing(maintenance::locate(given.store));
  maintenance::shown_progress progress;
  maintenance::half_pace paced{progress};
  store::meter& pace = given.fast ? static_cast<store::meter&>(progress) : paced;
  const store::backup_summary made = store::write_backup(*source->read(), given.file, pace);
  progress.end();
  fmt::print("Backed up {} to {} ({}).\n", maintenance::contents(made.rows), printable(given.file),
             format_size(made.bytes));
  if (made.rows.damaged > 0)
    throw cli::failure{fmt::format("the backup can be restored, but leaves out {}; run headway check",
                                   counted(made.rows.damaged, "damaged row"))};
  return 0;
}

}  // namespace

cli::command backup_command() {
  const auto given = std::make_shared<backup_options>();
  return {
      .name = "backup",
      .group = "Operate",
      .summary =
          "Write the store, as it is at one moment, to a file\n\n"
          "The server may be running. The file holds payloads, and none of the configured secrets.",
      .examples = "headway backup /backups/headway.backup --data /var/lib/headway",
      .options = maintenance::with_store_options(
          given->store, {{"file", "FILE", "A new file, or an earlier backup to replace", &given->file, true},
                         {"--fast", "", "Do not rest, even if a running server slows", &given->fast}}),
      .run = [given] { return back_up(*given); }};
}

}  // namespace headway::commands
