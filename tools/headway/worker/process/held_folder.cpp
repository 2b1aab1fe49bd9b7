#include "tools/headway/worker/process/held_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "store/base/log.hpp"
#include "tools/headway/worker/job/tool.hpp"

namespace headway::worker {
namespace {

descriptor open_to_hold(const std::filesystem::path& path) {
  return descriptor{open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
}

void make_private_folders(const std::filesystem::path& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST) return;
  if (errno != ENOENT) throw_errno("cannot make the folder " + path.string());
  make_private_folders(path.parent_path());
  make_private_folders(path);
}

}  // namespace

held_folder::held_folder(std::filesystem::path path) : path_{std::move(path)} {
  // A sweep may take the folder before it is locked.
  while (!is_in_place()) {
    make_private_folders(path_);
    lock_ = open_to_hold(path_);
    if (lock_ ? flock(lock(), LOCK_SH) < 0 && errno != EINTR : errno != ENOENT)
      throw_errno("cannot use the folder " + path_.string());
  }
  futimens(lock(), nullptr);
}

std::optional<held_folder> held_folder::if_unused(std::filesystem::path path) {
  descriptor lock = open_to_hold(path);
  if (!lock || flock(lock.get(), LOCK_EX | LOCK_NB) < 0) return std::nullopt;
  held_folder held{std::move(path), std::move(lock)};
  return held.is_in_place() ? std::optional{std::move(held)} : std::nullopt;
}

bool held_folder::is_in_place() const {
  struct stat held{};
  struct stat named{};
  return fstat(lock(), &held) == 0 && lstat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

// Unlike `std::filesystem`, these two go to any depth.
void held_folder::remove() const {
  const std::vector<std::string> removal{"rm", "-rf", "--", path_};
  if (run_tool(removal).status == 0) return;
  std::ignore = run_tool({"chmod", "-R", "u+rwX", "--", path_});
  if (const tool_result again = run_tool(removal); again.status != 0)
    spdlog::warn("cannot remove the folder of a job's run: {}", again.complaint());
}

}  // namespace headway::worker
