#include "tools/headway/worker/job/private_files.hpp"

#include <chrono>
#include <map>
#include <mutex>

namespace headway::worker {
namespace {

struct folder_search {
  std::vector<std::filesystem::path> found;
  std::size_t files = 0;
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

  [[nodiscard]] bool is_worth_keeping() const {
    constexpr std::size_t many = 10'000;
    return files > many && std::chrono::steady_clock::now() < began + std::chrono::minutes{1};
  }

  /// What cannot be looked into counts as private.
  void go_through(const std::filesystem::path& folder) {
    using std::filesystem::perms;
    std::error_code failed;
    for (std::filesystem::directory_iterator each{folder, failed}; each != end(each);
         each.increment(failed)) {
      ++files;
      std::error_code gone;
      const std::filesystem::file_status status = each->symlink_status(gone);
      const perms needed =
          is_directory(status) ? perms::others_read | perms::others_exec : perms::others_read;
      if ((status.permissions() & needed) != needed)
        found.push_back(each->path());
      else if (is_directory(status))
        go_through(each->path());
    }
    if (failed) found.push_back(folder);
  }
};

}  // namespace

std::vector<std::filesystem::path> private_files_in(const std::filesystem::path& folder) {
  if (folder == "/nix/store") return {};  // It is vast, and Nix lets everybody read all of it.
  static std::mutex mutex;
  static std::map<std::filesystem::path, folder_search> searches;
  const std::scoped_lock lock{mutex};
  folder_search& last = searches[folder];
  if (!last.is_worth_keeping()) {
    last = {};
    last.go_through(folder);
  }
  return last.found;
}

}  // namespace headway::worker
