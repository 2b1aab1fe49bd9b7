// Builds a store anew from a backup. The store must have no rows, and no server starts on it unless this
// returns. Both throw `failure`.
#pragma once

#include <cstdint>
#include <filesystem>

#include "store/backup/backup_file.hpp"

namespace headway::store {

/// The name of a note whose text is another after each restore.
inline constexpr std::string_view restore_note = "restore";

struct restore_counts {
  std::int64_t pending_again = 0;  ///< Items that were leased.
  std::int64_t parked = 0;
};

/// For a store that may have gone on after the backup: voids the leases, parks the unfinished `once` items,
/// and sees to it that no id or review tuple is issued again.
restore_counts restore(const std::filesystem::path& backup, backend& into, meter& progress);

/// For a store that has stood still since the backup, so that its leases hold.
void rebuild(const std::filesystem::path& backup, backend& into, meter& progress);

}  // namespace headway::store
