#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "http/json/view.hpp"
#include "http/metrics/activity.hpp"
#include "store/view.hpp"

namespace headway::http {

/// A time in which no webhook could arrive.
struct downtime {
  time_point from;
  time_point until;
  bool clean =
      false;  ///< Otherwise `from` is when the server was last known to run, a little before it died.
};

/// What has happened lately, through restarts: each lane's activity, and when the server was down. What is
/// stored lags a few seconds behind, and is erased after a week, also if its lane is gone. Safe on any
/// thread.
class chronicle {
public:
  static constexpr duration save_interval = std::chrono::seconds{5};

  /// Begins again from the store, before anything is committed to it. A clean stop that lasted no longer than
  /// `bridged` is no downtime, since something else held the webhooks meanwhile.
  void resume(store::view stored, time_point now, duration bridged);

  void add(const store::lineage_change& change, time_point now);

  /// What to write, in one transaction. With nothing new that is nothing, but for a sign of life now and
  /// then.
  [[nodiscard]] store::transaction take_unsaved(time_point now, bool stopping = false);

  [[nodiscard]] activity_chart chart(const lane_name& lane, duration period, std::int64_t waiting,
                                     time_point now) const;
  /// Those that ended after that time, the latest first.
  [[nodiscard]] std::vector<downtime> downtime_since(time_point time) const;

private:
  struct lane_story {
    activity_log log;
    activity_step sum;  ///< What the lane's record says, as of the log.
  };

  void resume_life(const json_view& note, time_point now, duration bridged);
  [[nodiscard]] store::note_change life_note(time_point now, bool stopping) const;

  mutable std::mutex mutex_;
  std::map<lane_name, lane_story> lanes_;
  std::vector<downtime> downtime_;  ///< The latest first.
  time_point began_;
  time_point saved_at_;
};

}  // namespace headway::http
