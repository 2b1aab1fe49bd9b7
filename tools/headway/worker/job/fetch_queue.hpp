#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>

namespace headway::worker {

/// Whole commits, and refs such as `refs/heads/main`.
using wanted_refs = std::set<std::string>;

/// Lets the runs of one repository share fetches. While one goes on, those who want the same join it, and all
/// others gather for the next.
class fetch_queue {
public:
  /// Blocks until a fetch of all that is wanted has ended, and says whether that succeeded. If nobody else
  /// makes it, it calls `fetch`, which may be given others' wants too and must not throw.
  [[nodiscard]] bool share(const wanted_refs& wanted, const std::function<bool(const wanted_refs&)>& fetch,
                           const std::stop_token& stop);

private:
  struct round {
    wanted_refs wanted;
    bool ended = false;
    bool succeeded = false;
  };

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<round> running_;
  std::shared_ptr<round> next_ = std::make_shared<round>();
};

}  // namespace headway::worker
