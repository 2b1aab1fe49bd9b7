#pragma once

#include "store/base/time.hpp"

namespace headway::rules {

/// A worker that polls is taken to be gone after this long without a claim.
inline constexpr duration worker_silence = std::chrono::seconds{30};

/// A wait that began later than now was measured on a clock that has since been set back. It ends
/// at once, since it might otherwise last for years. A small correction only lengthens it.
[[nodiscard]] inline bool clock_went_back(time_point began, time_point now) {
  return began > now + std::chrono::minutes{1};
}

}  // namespace headway::rules
