#pragma once

#include <filesystem>

#include "store/backend/backend.hpp"
#include "store/base/descriptor.hpp"

namespace headway::store {

/// A data folder. It guards against what LMDB lets pass: a second writer,
/// and an emptied or missing file that would open as a new store. Throws `failure`.
class data_folder {
public:
  /// Unless it is only to be read, makes the folder if need be, and locks it.
  data_folder(std::filesystem::path path, open_mode mode);

  /// Whether the store has still to be created.
  [[nodiscard]] bool is_new() const { return new_; }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path data_file() const { return path_ / "data.mdb"; }

  /// Records that the folder has a store, once that is synced, and syncs the names of its files.
  void mark_as_store() const;

private:
  void lock();
  void set_store_aside() const;

  std::filesystem::path path_;
  bool new_ = false;
  descriptor lock_;
};

}  // namespace headway::store
