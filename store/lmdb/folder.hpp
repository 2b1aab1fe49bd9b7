#pragma once

#include <filesystem>

#include "store/base/descriptor.hpp"

namespace headway::store {

/// A data folder that no other process is using. It guards against what LMDB lets pass: a second
/// writer, and an emptied or missing file that would open as a new store. Throws `failure`.
class data_folder {
public:
  /// Makes the folder if need be, and locks it.
  explicit data_folder(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path data_file() const { return path_ / "data.mdb"; }

  /// Records that the folder has a store, once that is synced, and syncs the names of its files.
  void mark_as_store() const;

private:
  std::filesystem::path path_;
  descriptor lock_;
};

}  // namespace headway::store
