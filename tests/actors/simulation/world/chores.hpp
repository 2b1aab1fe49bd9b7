#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "actors/passes.hpp"
#include "tests/actors/simulation/world/scene.hpp"

namespace headway::sim {

/// An operator who works through a whole lane, a pass at a time, and gives up at the first refusal.
class chores {
public:
  explicit chores(const scene& in) : in_{in} {}

  /// These do nothing while another is under way.
  void retry_or_cancel_all();
  void move_the_renamed_lane();

  /// Sends the next pass, if the one before has been answered.
  void go_on();
  [[nodiscard]] bool busy() const { return plan_ || unanswered_ > 0; }

private:
  void begin(lane_name lane, std::function<pass_plan(store::view&)> plan);
  void check_changed(const lineage_key& key);

  const scene& in_;
  lane_name lane_;
  std::function<pass_plan(store::view&)> plan_;
  std::optional<pass_cursor> next_;
  int unanswered_ = 0;
  std::multimap<lineage_key, item> to_change_;  ///< As they were when the chore began.
};

}  // namespace headway::sim
