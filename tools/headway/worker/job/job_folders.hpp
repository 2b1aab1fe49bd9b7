// Where jobs keep their files:
//
//   mirrors/NAME    A repository's commits, which its runs share.
//   runs/NAME       A run's own folder, or a mirror that has been given up. It goes once nobody holds it.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "store/base/time.hpp"
#include "tools/headway/worker/job/fetch_queue.hpp"
#include "tools/headway/worker/process/held_folder.hpp"

namespace headway::worker {

inline constexpr duration max_idle_mirror = std::chrono::days{7};

/// Any thread may use it, and other processes the same folders. A thread of its own sweeps them.
class job_folders {
public:
  /// All jobs of this process get the same one, so that they share fetches.
  [[nodiscard]] static std::shared_ptr<job_folders> in(const std::filesystem::path& home);
  explicit job_folders(std::filesystem::path home);

  // These throw `std::system_error`.
  [[nodiscard]] held_folder new_run() const;
  [[nodiscard]] held_folder mirror(const std::string& name) const;
  /// The next run starts a new mirror. Those that hold this one keep it until they end.
  void give_up(const held_folder& mirror) const;

  [[nodiscard]] std::shared_ptr<fetch_queue> fetches_into(const std::string& mirror);

  /// Call it after letting go of a folder.
  void sweep_soon();

private:
  void keep_sweeping(const std::stop_token& stop);
  void sweep() const;

  std::filesystem::path home_;
  std::mutex mutex_;  ///< Guards the two below.
  std::map<std::string, std::shared_ptr<fetch_queue>> fetches_;
  bool untidy_ = true;
  std::condition_variable_any changed_;
  std::jthread sweeper_;
};

}  // namespace headway::worker
