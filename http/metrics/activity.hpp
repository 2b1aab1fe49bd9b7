// What a lane has done lately, for the console's charts.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "store/model/change.hpp"

namespace headway::http {

/// What a lane has done since it began.
[[nodiscard]] activity_step activity_in(const lane_record& lane);
[[nodiscard]] activity_step activity_in(const store::lineage_change& change);

struct activity_chart {
  duration step{};
  time_point until;  ///< The end of the last step, which is under way.
  std::vector<std::optional<activity_step>>
      steps;  ///< Oldest first; nothing while the server was not running.
};

/// Keeps a week: the last two hours or so in steps of five seconds, and the rest in minutes.
class activity_log {
public:
  using hour = std::chrono::sys_time<std::chrono::hours>;
  using slots = std::map<std::chrono::sys_seconds, activity_step>;

  static constexpr std::int64_t chart_steps = 60;
  static constexpr std::chrono::seconds resolution{5};
  static constexpr duration max_period = std::chrono::days{7};

  /// Whether its steps are whole numbers of those that are kept.
  [[nodiscard]] static bool is_period(duration period);

  void restore(const chart_hour& stored);
  void add(const activity_step& done, time_point at);

  /// Earlier depths are worked out from the number of items `waiting` now.
  [[nodiscard]] activity_chart chart(duration period, std::int64_t waiting, time_point now) const;

  /// Drops and merges what has grown old, and gives up the hours that have changed since the last call. One
  /// that has been dropped has no slots.
  [[nodiscard]] std::map<hour, slots> take_changed(time_point now);

private:
  slots slots_;
  std::set<hour> changed_;
  std::chrono::sys_seconds merged_until_;
};

}  // namespace headway::http
