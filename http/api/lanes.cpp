#include "http/api/lanes.hpp"

#include "store/base/text.hpp"

namespace headway::http {

std::vector<lane_policy> lanes_in_view(const call& asked) {
  if (const auto name = asked.parameter("lane")) return {asked.lane_named({*name})};
  std::vector<lane_policy> lanes;
  for (const lane_policy* each : asked.api.queue().lanes())
    if (asked.caller.reaches(each->name)) lanes.push_back(*each);
  return lanes;
}

task<lane_reading> read_lane(const async_engine& api, lane_name lane, lineage_query query) {
  co_return must(co_await ask<lane_reading>(
      [&](auto answer) { api.queue().inspect_lane(lane, query, std::move(answer)); }));
}

task<supervisor_reading> read_supervisor(const async_engine& api, lease_query query) {
  co_return must(co_await ask<supervisor_reading>(
      [&](auto answer) { api.queue().inspect_supervisor(query, std::move(answer)); }));
}

void add_blockage(boost::json::object& to, const std::optional<rules::blockage>& by) {
  if (by) to["limit"] = name_of(by->kind);
  if (by && by->until) to["limited_until"] = format_time(*by->until);
}

void narrow_to_tenant(const async_engine& api, store::item_filter& filter, std::optional<std::string> group,
                      const std::optional<std::string>& repository) {
  const std::optional<std::string> name = repository.transform(lower_case);
  std::set<repository_names::in_source> ids;
  if (name) ids = api.names().ids_named(*name);
  filter.also = [also = std::move(filter.also), group = std::move(group), name, ids](const item& x) {
    return (!also || also(x)) && (!group || x.facts.group == group) &&
           (!name || lower_case(x.facts.repository) == name ||
            ids.contains({x.facts.source, x.facts.repository_id}));
  };
}

task<groups_reading> read_groups(const async_engine& api, lane_name lane, lane_record stored,
                                 group_query query) {
  query.waiting_in_lane = stored.depth[item_state::pending] + stored.depth[item_state::retryable];
  co_return must(co_await ask<groups_reading>(
      [&](auto answer) { api.queue().inspect_groups(lane, query, std::move(answer)); }));
}

task<std::map<lane_name, lane_record>> read_lane_records(const async_engine& api) {
  auto records = must(co_await api.read([&](store::view& stored) { return stored.lanes(); }));
  for (const lane_policy* each : api.queue().lanes()) records.try_emplace(each->name, each->kind);
  co_return records;
}

}  // namespace headway::http
