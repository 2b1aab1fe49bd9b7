#include "tools/headway/worker/job/job_folders.hpp"

#include <sys/stat.h>

#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "tools/headway/worker/job/tool.hpp"

namespace headway::worker {
namespace {

/// For what the runs of a process that has died leave, once they have wound down.
constexpr duration sweep_interval = std::chrono::seconds{5};

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::error_code there_is_none;
  return {std::filesystem::directory_iterator{folder, there_is_none}, {}};
}

bool is_long_idle(const std::filesystem::path& mirror) {
  std::error_code gone;
  const auto used = last_write_time(mirror, gone);
  return !gone && std::chrono::file_clock::now() - used > max_idle_mirror;
}

/// Makes it and its parents, if need be, for our user alone.
std::filesystem::path private_folder(const std::filesystem::path& path) {
  if (exists(path)) return path;
  private_folder(path.parent_path());
  if (mkdir(path.c_str(), S_IRWXU) < 0 && errno != EEXIST)
    throw_errno("cannot make the folder " + path.string());
  return path;
}

/// However a run has left it. Unlike `std::filesystem`, these two programs go to any depth.
void remove_run(const std::filesystem::path& folder) {
  const std::vector<std::string> removal{"rm", "-rf", "--", folder};
  if (run_tool(removal).status == 0) return;
  std::ignore = run_tool({"chmod", "-R", "u+rwX", "--", folder});
  if (const tool_result again = run_tool(removal); again.status != 0)
    spdlog::warn("cannot remove the folder of a job's run: {}", again.complaint());
}

}  // namespace

std::shared_ptr<job_folders> job_folders::in(const std::filesystem::path& home) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::weak_ptr<job_folders>> known;
  const std::scoped_lock lock{mutex};
  std::shared_ptr<job_folders> found = known[home].lock();
  if (!found) known[home] = found = std::make_shared<job_folders>(home);
  return found;
}

job_folders::job_folders(std::filesystem::path home)
    : home_{absolute(home)}, sweeper_{std::bind_front(&job_folders::keep_sweeping, this)} {}

held_folder job_folders::new_run() const {
  return held_folder{private_folder(home_ / "runs") / random_hex(8)};
}

held_folder job_folders::mirror(const std::string& name) const {
  return held_folder{private_folder(home_ / "mirrors") / name};
}

void job_folders::give_up(const held_folder& mirror) const {
  std::error_code another_was_first;
  if (mirror.is_in_place())
    rename(mirror.path(), private_folder(home_ / "runs") / random_hex(8), another_was_first);
}

std::shared_ptr<fetch_queue> job_folders::fetches_into(const std::string& mirror) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(fetches_, [](const auto& each) { return each.second.use_count() == 1; });
  return fetches_.try_emplace(mirror, std::make_shared<fetch_queue>()).first->second;
}

void job_folders::sweep_soon() {
  const std::scoped_lock lock{mutex_};
  untidy_ = true;
  changed_.notify_one();
}

void job_folders::keep_sweeping(const std::stop_token& stop) {
  for (bool last = false; !last;) {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, stop, sweep_interval, [this] { return std::exchange(untidy_, false); });
    lock.unlock();
    last = stop.stop_requested();
    try {
      sweep();
    } catch (const std::runtime_error& cause) {
      spdlog::warn("cannot tidy {}: {}", home_.string(), cause.what());
    }
  }
}

void job_folders::sweep() const {
  for (const std::filesystem::path& each : entries_of(home_ / "mirrors"))
    if (const auto idle = is_long_idle(each) ? held_folder::if_unused(each) : std::nullopt) give_up(*idle);
  for (const std::filesystem::path& each : entries_of(home_ / "runs"))
    if (const auto left = held_folder::if_unused(each)) remove_run(left->path());
}

}  // namespace headway::worker
