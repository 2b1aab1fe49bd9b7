#include "store/backend/new_file.hpp"

#include <cstdio>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "store/backend/backend.hpp"
#include "store/backend/files.hpp"

namespace headway::store {
namespace {

/// One sync of a whole backup would keep a server on the same disk waiting for as long as it took.
constexpr std::size_t max_unsynced = std::size_t{512} << 10U;

/// Whether the open file is ours alone, and still has that name: its last holder may just have published it.
bool holds_alone(const descriptor& file, const std::filesystem::path& name) {
  struct stat opened{};
  struct stat named{};
  return ::flock(file.get(), LOCK_EX | LOCK_NB) == 0 && ::fstat(file.get(), &opened) == 0 &&
         ::lstat(name.c_str(), &named) == 0 && opened.st_ino == named.st_ino && opened.st_uid == ::geteuid();
}

}  // namespace

new_file::new_file(std::filesystem::path name)
    : name_{std::move(name)},
      partial_{name_.string() + ".partial"},
      file_{open_path(partial_, O_WRONLY | O_CREAT | O_NOFOLLOW)} {
  if (!holds_alone(file_, partial_))
    throw failure{fmt::format("{} belongs to another process or user", partial_.string())};
  if (::ftruncate(file_.get(), 0) != 0) fail_on(partial_, "empty");
}

new_file::~new_file() {
  if (!published_) ::unlink(partial_.c_str());
}

void new_file::write(std::string_view bytes) {
  unsynced_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_on(name_, "write");
    if (written > 0) bytes.remove_prefix(written);
  }
  if (unsynced_ < max_unsynced) return;
  if (::fdatasync(file_.get()) != 0) fail_on(name_, "sync");
  unsynced_ = 0;
}

void new_file::publish() {
  if (::fsync(file_.get()) != 0) fail_on(name_, "sync");
  if (std::rename(partial_.c_str(), name_.c_str()) != 0) fail_on(name_, "create");
  published_ = true;
  sync_path(std::filesystem::absolute(name_).parent_path(), O_RDONLY | O_DIRECTORY);
}

}  // namespace headway::store
