#pragma once

#include <optional>

#include "store/model/policy.hpp"

namespace headway::rules {

/// How long an item waits after its attempt number `attempts` has gone wrong, or nothing if that
/// was its last. `luck`, from 0 to 1, adds up to 20%, so that items which failed together spread out.
[[nodiscard]] std::optional<duration> next_attempt_in(const lane_policy& policy, int attempts, double luck);

}  // namespace headway::rules
