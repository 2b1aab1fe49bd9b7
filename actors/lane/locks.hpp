#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "actors/rules/turns/turn_queue.hpp"
#include "actors/runtime/context.hpp"

namespace headway::actors {

/// A lane's dealings with the supervisor about locks: it says who waits for each, and reserves one before a
/// claim visits the lineage that needs it.
class lane_locks {
public:
  lane_locks(lane_actor::pointer self, const context& shared, const lane_entry& lane,
             rules::turn_queue& turns);

  /// For a turn that needs a lock. It goes on later, with whether the lineage may be visited.
  void reserve(const rules::turn_queue::turn& taken, std::function<void(bool granted)> then);

  /// Gives up a lineage's reservation, if it has one. If it was `leased`, the supervisor must know of that.
  void release(const lineage_key& key, bool leased);

  struct attendance {
    bool paused = false;
    std::optional<time_point> last_claim_at;
  };

  /// Tells what has changed in the lines, and says when time alone may next change them.
  [[nodiscard]] std::optional<time_point> tell(const attendance& lane);

private:
  lane_actor::pointer self_;
  const context& shared_;
  const lane_entry& lane_;
  rules::turn_queue& turns_;

  std::unordered_map<lineage_key, std::string> reserved_;
  time_point started_at_;
  bool was_running_ = false;
  std::optional<time_point> ran_until_;
};

}  // namespace headway::actors
