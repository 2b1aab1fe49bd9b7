#pragma once

#include <filesystem>
#include <string_view>

namespace headway::worker {

/// An empty file for a command to write to. It is private to the user, and is removed when this goes.
class scratch_file {
public:
  /// `variable` is the one that will name it, for an error.
  explicit scratch_file(std::string_view variable);
  ~scratch_file();
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

}  // namespace headway::worker
