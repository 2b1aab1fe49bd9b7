#include "actors/lane/group_listing.hpp"

#include <algorithm>

namespace headway::actors {

groups_reading read_groups(const rules::turn_queue& turns, const group_query& query, time_point now) {
  using rules::turn_group;
  const auto& all = turns.groups();
  // A start learns how many items wait only of the lineages that have a named group.
  const std::int64_t unnamed =
      std::max<std::int64_t>(0, query.waiting_in_lane - turns.waiting_in_named_groups());
  const auto waiting = [&](const turn_group& group) { return group.name->empty() ? unnamed : group.waiting; };
  const auto oldest = [&](const turn_group& group) {
    return group.ready_since.empty() ? now : std::min(now, *group.ready_since.begin());
  };

  groups_reading out;
  std::vector<const turn_group*> listed;
  const bool by_name = query.sort == group_sort::name;
  for (auto each = all.lower_bound(query.from); each != all.end(); ++each) {
    if (by_name && !query.count_limited && listed.size() == query.limit) break;
    const turn_group& group = each->second;
    const limit_record& record = group.limit.record();
    if (const auto blocked = turns.blockage_of(group, now)) out.limited[blocked->kind] += waiting(group);
    if (group.lineages > 0 || group.limit.running > 0 || record.held_until > now ||
        record.overrides != limits{})
      listed.push_back(&group);
  }
  const auto end = listed.begin() + static_cast<std::ptrdiff_t>(std::min(listed.size(), query.limit));
  if (!by_name)
    std::ranges::partial_sort(listed, end, {}, [&](const turn_group* group) {
      const std::int64_t backlog = query.sort == group_sort::waiting ? waiting(*group) : 0;
      return std::tuple<std::int64_t, time_point, const std::string&>{-backlog, oldest(*group), *group->name};
    });
  for (const turn_group* group : std::ranges::subrange{listed.begin(), end})
    out.groups.push_back({*group->name, waiting(*group), group->limit.running,
                          std::chrono::floor<duration>(now - oldest(*group)), group->limit.in_force(),
                          group->limit.record().overrides, turns.blockage_of(*group, now)});
  return out;
}

}  // namespace headway::actors
