#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "tools/headway/worker/keeper/protocol.hpp"
#include "tools/headway/worker/process/held_folder.hpp"

namespace headway::worker {

/// A private folder in `TMPDIR` with one empty file, for a command to write to. It is removed when this goes.
class scratch_folder {
public:
  /// Throws `std::system_error`, with a message for the user.
  scratch_folder();
  ~scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;

  const std::filesystem::path& path() const { return folder_.path(); }
  [[nodiscard]] std::filesystem::path file() const;
  /// The file's text, or why there is none. Only a regular file is read, and no link is followed.
  [[nodiscard]] std::pair<file_state, std::string> read(std::size_t max_size) const;

  /// Removes this user's folders whose owners were killed.
  static void sweep();

private:
  held_folder folder_;
};

}  // namespace headway::worker
