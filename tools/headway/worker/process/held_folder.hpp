#pragma once

#include <filesystem>
#include <optional>

#include "store/base/descriptor.hpp"

namespace headway::worker {

/// A folder with a lock on it, which shows to every process that it is in use. A crash lets go of it.
class held_folder {
public:
  /// Makes it if need be, but not its parent, and notes the time of its use. Others may hold it too. Throws
  /// `std::system_error`.
  explicit held_folder(std::filesystem::path path);

  /// Nothing if anybody holds it, or it is another user's.
  [[nodiscard]] static std::optional<held_folder> if_unused(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  /// Whoever has a copy of this holds the folder too.
  int lock() const { return lock_.get(); }
  /// False once it has been moved or removed.
  [[nodiscard]] bool is_in_place() const;

private:
  held_folder(std::filesystem::path path, descriptor lock) : path_{std::move(path)}, lock_{std::move(lock)} {}

  std::filesystem::path path_;
  descriptor lock_;
};

}  // namespace headway::worker
