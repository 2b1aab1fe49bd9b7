#include "tools/headway/worker/job/fetch_queue.hpp"

#include <algorithm>
#include <utility>

namespace headway::worker {

bool fetch_queue::share(const wanted_refs& wanted, const std::function<bool(const wanted_refs&)>& fetch,
                        const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  const bool joins = running_ && std::ranges::includes(running_->wanted, wanted);
  const std::shared_ptr<round> mine = joins ? running_ : next_;
  if (!joins) mine->wanted.insert(wanted.begin(), wanted.end());
  if (!changed_.wait(lock, stop, [&] { return mine->ended || !running_; })) return false;
  if (mine->ended) return mine->succeeded;

  running_ = std::exchange(next_, std::make_shared<round>());
  lock.unlock();
  const bool succeeded = fetch(mine->wanted);
  lock.lock();
  mine->ended = true;
  mine->succeeded = succeeded;
  running_.reset();
  changed_.notify_all();
  return succeeded;
}

}  // namespace headway::worker
