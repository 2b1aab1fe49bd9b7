#include "tests/actors/simulation/checker/limit_watch.hpp"

namespace headway::sim {
namespace {

limits limits_of(const lane_policy& policy, const std::optional<std::string>& group) {
  if (!group) return policy.own_limits;
  const auto own = policy.group_limits.find(*group);
  return (own == policy.group_limits.end() ? limits{} : own->second).over(policy.group_limits.at("*"));
}

/// Imported leases count too, but no limit keeps them out.
bool has_room(const limit_watch::lineage_list& lane, const limits& set,
              const std::optional<std::string>& group) {
  std::int64_t running = 0;
  for (const lineage_model* lineage : lane)
    running += std::ranges::count_if(
        lineage->items(), [&](const item& x) { return x.lease && (!group || x.claimed_in == group); });
  return running < set.max_running.value_or(max_limit);
}

}  // namespace

void limit_watch::handed_out(findings& out, const lineage_list& lane, const item& leased, duration now) {
  const bool has_imports = std::ranges::any_of(lane, [](const lineage_model* lineage) {
    return lineage->any([](const item& x) { return x.lease && x.lease->worker.empty(); });
  });
  for (const std::optional<std::string>& group :
       {std::optional{leased.claimed_in}, std::optional<std::string>{}}) {
    const limits set = limits_of(*lane.front()->policy, group);
    out.require(has_imports || has_room(lane, set, group), "max_running is never passed", leased);
    if (!set.rate || !steady_) continue;

    const auto paid_for = now * set.rate->count / set.rate->per;
    out.require(++claims_[{leased.lane, group}] <= set.burst.value_or(1) + paid_for, "a rate is never passed",
                leased);
    out.saw("a rate was charged");
  }
}

bool limit_watch::is_free(const lineage_list& lane, const lineage_model& lineage, const std::string& group) {
  return std::ranges::all_of(std::array{std::optional{group}, std::optional<std::string>{}},
                             [&](const auto& whose) {
                               const limits set = limits_of(*lineage.policy, whose);
                               return !set.rate && has_room(lane, set, whose);
                             });
}

}  // namespace headway::sim
