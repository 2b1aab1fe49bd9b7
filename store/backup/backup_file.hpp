// A backup is a store's rows in one file, whatever its backend. After a line that names the kind of file
// come frames, each a length and content sealed with the frame's number: the format and the time, then
// batches of rows, an empty batch, and the count of damaged rows that were left out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "store/base/time.hpp"
#include "store/copy.hpp"

namespace headway::store {

struct backup_summary {
  time_point taken_at;
  row_counts rows;
  std::uint64_t bytes = 0;
};

/// The file has its name only once it is whole and synced. It may replace an earlier backup, and
/// nothing else. Throws `failure`.
backup_summary write_backup(snapshot& from, const std::filesystem::path& file, meter& progress);

/// Hands on each row, once its frame is verified. Throws `failure` for a file that is not a whole, sound
/// backup of a format that this release reads.
backup_summary read_backup(const std::filesystem::path& file, const std::function<void(row)>& take,
                           meter& progress);

}  // namespace headway::store
