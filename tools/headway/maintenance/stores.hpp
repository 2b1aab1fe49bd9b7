// What the commands that work on a store, without its server, have in common.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/backup/backup_file.hpp"
#include "store/open.hpp"
#include "tools/headway/cli/progress.hpp"
#include "tools/headway/config/settings.hpp"

namespace headway::maintenance {

/// The command's own options, followed by `--config` and `--data`.
[[nodiscard]] std::vector<cli::option> with_store_options(config::flags& into, std::vector<cli::option> own);

/// The store that a server with the same flags would use.
[[nodiscard]] store::location locate(const config::flags& given);

/// Opens a store that this release can read, even if it is damaged. Throws `store::failure`.
[[nodiscard]] std::shared_ptr<store::backend> open_existing(const store::location& where);

/// Such as `12 items in 3 lineages`.
[[nodiscard]] std::string contents(const store::row_counts& rows);

class shown_progress final : public store::meter {
public:
  void begin(std::string_view what, std::optional<std::int64_t> total) override {
    line_.emplace(std::string{what}, total);
  }
  void advance(std::int64_t count) override { line_->advance(count); }

  /// Prints a line of output while a step is under way.
  static void print(std::string_view line);

  /// Makes way for other output.
  void end() { line_.reset(); }

private:
  std::optional<cli::progress> line_;
};

}  // namespace headway::maintenance
