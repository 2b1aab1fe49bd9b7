#pragma once

#include <map>

#include "tests/actors/simulation/world/scene.hpp"

namespace headway::sim {

/// An operator who acts on items and lanes at random, whatever state they are in.
class on_call {
public:
  explicit on_call(const scene& in) : in_{in} {}

  void act_on_an_item();
  void stop_a_run();
  /// A lane that it drops is back after the next restart.
  void reload(bool drops_lanes);
  void rename_a_lane();
  void set_paused(const lane_name& lane, bool paused);
  void retry_the_parked();

private:
  const scene& in_;
  std::map<lane_name, int> pause_requests_;
  bool reloading_ = false;
};

}  // namespace headway::sim
