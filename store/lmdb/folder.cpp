#include "store/lmdb/folder.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "store/backend/files.hpp"
#include "store/base/log.hpp"
#include "store/base/time.hpp"

namespace headway::store {
namespace {

namespace fs = std::filesystem;

constexpr const char* marker_name = "headway.store";

}  // namespace

data_folder::data_folder(fs::path path, open_mode mode) : path_{std::move(path)} {
  if (mode != open_mode::read) lock();
  if (mode == open_mode::replace) set_store_aside();

  new_ = mode == open_mode::replace || !fs::exists(path_ / marker_name);
  std::error_code error;
  if (fs::file_size(data_file(), error) > 0 && !error) return;
  if (!new_)
    throw failure{
        fmt::format("{} is {}, although this folder has held a store; restore a backup with --replace, or "
                    "delete {} to start with an empty store",
                    data_file().string(), error ? "missing" : "empty", (path_ / marker_name).string())};
  if (mode == open_mode::read)
    throw failure{fmt::format("there is no store in {}; name its folder with --data", path_.string())};
}

void data_folder::lock() {
  std::error_code error;
  if (fs::create_directories(path_, error)) fs::permissions(path_, fs::perms::owner_all, error);
  if (error) fail_on(path_, "make the data folder", error.value());

  lock_ = open_path(path_, O_RDONLY | O_DIRECTORY);
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) fail_on(path_, "lock");
  throw failure{
      fmt::format("the data folder {} is in use by another server; stop that one, or choose another "
                  "folder with --data",
                  path_.string())};
}

void data_folder::set_store_aside() const {
  if (!fs::exists(data_file())) return;
  std::string time = format_time(wall_time());
  std::erase(time, ':');
  const fs::path aside = data_file() += ".replaced-" + time;
  fs::rename(data_file(), aside);
  // Whoever still reads the old file keeps the old table of readers with it.
  fs::remove(path_ / "lock.mdb");
  spdlog::info("the earlier store is kept as {}; delete it once you are sure of the new one", aside.string());
}

void data_folder::mark_as_store() const {
  if (!new_) return;
  // The data file's name must be durable before the marker that vouches for it.
  sync_path(path_, O_RDONLY | O_DIRECTORY);
  sync_path(path_ / marker_name, O_WRONLY | O_CREAT);
  sync_path(path_, O_RDONLY | O_DIRECTORY);
  // The folder may be new too. A parent that cannot be read was not changed by this user.
  if (const descriptor parent{::open((path_ / "..").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)})
    if (::fsync(parent.get()) != 0) fail_on(path_ / "..", "sync");
}

}  // namespace headway::store
