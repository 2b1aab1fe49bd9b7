#pragma once

#include <cstddef>
#include <cstdint>

#include "tests/actors/simulation/checker/findings.hpp"

namespace headway::sim {

struct run_report {
  findings found;
  std::size_t digest = 0;  ///< Of everything that was written.
};

/// Runs the history that a seed stands for, on the real engine. In each step somebody outside acts
/// or something breaks, and some actors handle a message in an order that the seed chooses. After
/// the last step the faults stop, and everything must drain.
[[nodiscard]] run_report simulate(std::uint64_t seed, int steps, bool traced = false);

}  // namespace headway::sim
