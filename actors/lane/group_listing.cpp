#include "actors/lane/group_listing.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>

namespace headway::actors {
namespace {

using rules::turn_group;

/// Takes no longer with more groups.
void count_limited(const rules::turn_queue& turns, std::int64_t unnamed, time_point now,
                   groups_reading& out) {
  out.limited = turns.limited_in_named_groups();
  out.lane_blocked = turns.blockage_of_lane(now);
  const auto no_group = turns.groups().find("");
  if (const auto own = no_group == turns.groups().end() ? std::nullopt : no_group->second.limit.blocks(now)) {
    out.limited[own->kind] += unnamed;
    // To hold the group of a lane that has no others is to hold the lane.
    if (own->kind == limit_kind::held && turns.groups().size() == 1 && !out.lane_blocked)
      out.lane_blocked = own;
  }
  if (!out.lane_blocked) return;
  const std::int64_t counted = std::reduce(out.limited.values.begin(), out.limited.values.end());
  out.limited[out.lane_blocked->kind] += unnamed + turns.waiting_in_named_groups() - counted;
}

bool is_worth_listing(const turn_group& group, time_point now) {
  const limit_record& record = group.limit.record();
  return group.lineages > 0 || group.limit.running > 0 || record.held_until > now ||
         record.overrides != limits{};
}

/// The least goes first. Comparing these reads nothing of the groups, which lie all over memory.
struct ranked_group {
  std::int64_t by_backlog = 0;
  time_point by_age;
  std::size_t by_name = 0;
  const turn_group* group = nullptr;

  friend auto operator<=>(const ranked_group&, const ranked_group&) = default;
};

/// Sorts only the page, so that a late one takes no longer than the first.
std::span<ranked_group> page_of(std::span<ranked_group> all, const group_query& query) {
  const std::span rest = all.subspan(std::min(query.skip, all.size()));
  const std::span page = rest.first(std::min(query.limit, rest.size()));
  std::ranges::nth_element(all, all.end() - std::ssize(rest));
  std::ranges::partial_sort(rest, rest.begin() + std::ssize(page));
  return page;
}

}  // namespace

groups_reading read_groups(const rules::turn_queue& turns, const group_query& query, time_point now) {
  // A start learns how many items wait only of the lineages that have a named group.
  const std::int64_t unnamed =
      std::max<std::int64_t>(0, query.waiting_in_lane - turns.waiting_in_named_groups());
  const auto waiting = [&](const turn_group& group) { return group.name->empty() ? unnamed : group.waiting; };
  const auto oldest = [&](const turn_group& group) {
    return group.waits_since.empty() ? now : std::min(now, *group.waits_since.begin());
  };

  groups_reading out;
  count_limited(turns, unnamed, now, out);
  std::vector<ranked_group> listed;
  const bool by_name = query.sort == group_sort::name;
  const std::size_t wanted = query.skip + query.limit;
  const auto& all = turns.groups();
  for (auto each = all.lower_bound(query.from); each != all.end() && (!by_name || listed.size() < wanted);
       ++each)
    if (const turn_group& group = each->second; is_worth_listing(group, now))
      listed.push_back({query.sort == group_sort::waiting ? -waiting(group) : 0,
                        by_name ? now : oldest(group), listed.size(), &group});
  for (const turn_group* group : page_of(listed, query) | std::views::transform(&ranked_group::group))
    out.groups.push_back({*group->name, waiting(*group), group->limit.running,
                          std::chrono::floor<duration>(now - oldest(*group)), group->limit.in_force(),
                          group->limit.record().overrides, turns.blockage_of(*group, now)});
  return out;
}

}  // namespace headway::actors
