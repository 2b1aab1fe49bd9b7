#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "store/view.hpp"

namespace headway::http {

/// The latest webhooks that each lane has ignored, through restarts. No reply waits for a write: what is
/// stored lags a few seconds behind. Safe on any thread.
class ignored_log {
public:
  /// Of pushes, and as many of other events, so that a flood of those displaces no push.
  static constexpr std::size_t max_kept = 5000;
  static constexpr duration max_age = std::chrono::days{7};

  /// Begins again from the store.
  void resume(store::view stored);

  void add(ignored_webhook trace);

  /// Drops what has grown old, and says what to write.
  [[nodiscard]] store::transaction take_unsaved(time_point now);

  /// Up to `limit` pushes and as many other events, the latest first.
  [[nodiscard]] std::vector<ignored_webhook> find(const std::function<bool(const ignored_webhook&)>& wanted,
                                                  std::size_t limit) const;

private:
  using traces = std::deque<ignored_webhook>;

  void keep(ignored_webhook trace);
  void drop_oldest(traces& of);

  mutable std::mutex mutex_;
  traces pushes_;  ///< Oldest first.
  traces others_;
  std::int64_t last_order_ = 0;
  std::int64_t saved_order_ = 0;  ///< The store has none above it.
  store::transaction removals_;
};

}  // namespace headway::http
