#include "tools/headway/worker/process/held_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "tools/headway/worker/process/stdio.hpp"

namespace headway::worker {
namespace {

descriptor open_to_hold(const std::filesystem::path& path) {
  return descriptor{open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
}

}  // namespace

held_folder::held_folder(std::filesystem::path path) : path_{std::move(path)} {
  // A sweep may take the folder before it is locked.
  while (!is_in_place()) {
    if (mkdir(path_.c_str(), S_IRWXU) < 0 && errno != EEXIST)
      throw_errno("cannot make the folder " + path_.string());
    lock_ = open_to_hold(path_);
    if (lock_ ? flock(lock(), LOCK_SH) < 0 && errno != EINTR : errno != ENOENT)
      throw_errno("cannot use the folder " + path_.string());
  }
  futimens(lock(), nullptr);
}

std::optional<held_folder> held_folder::if_unused(std::filesystem::path path) {
  descriptor lock = open_to_hold(path);
  if (struct stat facts{}; fstat(lock.get(), &facts) < 0 || facts.st_uid != geteuid()) return std::nullopt;
  if (flock(lock.get(), LOCK_EX | LOCK_NB) < 0) return std::nullopt;
  held_folder held{std::move(path), std::move(lock)};
  return held.is_in_place() ? std::optional{std::move(held)} : std::nullopt;
}

bool held_folder::is_in_place() const {
  struct stat held{};
  struct stat named{};
  return fstat(lock(), &held) == 0 && lstat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

}  // namespace headway::worker
