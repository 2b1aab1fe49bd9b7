#include "actors/rules/backoff.hpp"

#include <algorithm>

namespace headway::rules {

std::optional<duration> next_attempt_in(const lane_policy& policy, int attempts, double luck) {
  if (attempts >= policy.max_attempts) return std::nullopt;
  duration delay = policy.retry_delay;
  for (int n = 1; n < attempts && delay > duration::zero() && delay < policy.retry_delay_max; ++n) delay *= 2;
  delay = std::min(delay, policy.retry_delay_max);
  return delay + std::chrono::floor<duration>(delay * (0.2 * luck));
}

}  // namespace headway::rules
