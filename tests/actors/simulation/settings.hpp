// What a seed chooses before its history begins. Each run leaves some faults out altogether, since
// one fault that is always there can hide what another would show.
#pragma once

#include "actors/engine.hpp"
#include "tests/actors/simulation/checker/lanes.hpp"
#include "tests/actors/simulation/world/dice.hpp"

namespace headway::sim {

/// Each is "one in so many"; zero is never.
struct fault_odds {
  int refused_write = 0;
  int unknown_write = 0;
  int failed_read = 0;

  // Per step.
  int fills_up = 0;
  int death = 0;
  int crash = 0;
  int clock_jump = 0;
};

[[nodiscard]] fault_odds choose_odds(dice& roll);

/// Lanes with short times: a coalescing one for each order, one for publications, one for results and one for
/// outcomes. One of them is usually there twice, under each of its names.
[[nodiscard]] engine_options choose_options(dice& roll);
[[nodiscard]] renaming renaming_in(const engine_options& chosen);

}  // namespace headway::sim
