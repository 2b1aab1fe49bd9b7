#include "store/lmdb/folder.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "store/backend.hpp"

namespace headway::store {
namespace {

namespace fs = std::filesystem;

constexpr const char* marker_name = "headway.store";

[[noreturn]] void fail_on(const fs::path& path, std::string_view action, int error = errno) {
  throw failure{
      fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(error))};
}

descriptor open_path(const fs::path& path, int flags) {
  descriptor file{::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (!file) fail_on(path, "open");
  return file;
}

void sync_path(const fs::path& path, int flags) {
  if (::fsync(open_path(path, flags).get()) != 0) fail_on(path, "sync");
}

}  // namespace

data_folder::data_folder(fs::path path) : path_{std::move(path)} {
  std::error_code error;
  if (fs::create_directories(path_, error)) fs::permissions(path_, fs::perms::owner_all, error);
  if (error) fail_on(path_, "make the data folder", error.value());

  lock_ = open_path(path_, O_RDONLY | O_DIRECTORY);
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) fail_on(path_, "lock");
    throw failure{
        fmt::format("the data folder {} is in use by another server; stop that one, or choose another "
                    "folder with --data",
                    path_.string())};
  }

  if (!fs::exists(path_ / marker_name)) return;
  if (fs::file_size(data_file(), error) == 0 || error)
    throw failure{
        fmt::format("{} is {}, although this folder has held a store; restore a backup, or delete {} "
                    "to start with an empty store",
                    data_file().string(), error ? "missing" : "empty", (path_ / marker_name).string())};
}

void data_folder::mark_as_store() const {
  if (fs::exists(path_ / marker_name)) return;
  // The data file's name must be durable before the marker that vouches for it.
  sync_path(path_, O_RDONLY | O_DIRECTORY);
  sync_path(path_ / marker_name, O_WRONLY | O_CREAT);
  sync_path(path_, O_RDONLY | O_DIRECTORY);
  // The folder may be new too. A parent that cannot be read was not changed by this user.
  if (const descriptor parent{::open((path_ / "..").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)})
    if (::fsync(parent.get()) != 0) fail_on(path_ / "..", "sync");
}

}  // namespace headway::store
