#include "http/api/lanes.hpp"

namespace headway::http {

std::vector<lane_policy> lanes_in_view(const call& asked) {
  if (const auto name = asked.parameter("lane")) return {asked.lane_named({*name})};
  std::vector<lane_policy> lanes = asked.api.queue().lanes();
  std::erase_if(lanes, [&](const lane_policy& each) { return !asked.caller.reaches(each.name); });
  return lanes;
}

task<lane_reading> read_lane(const async_engine& api, lane_name lane, lineage_query query) {
  co_return must(co_await ask<lane_reading>(
      [&](auto answer) { api.queue().inspect_lane(lane, query, std::move(answer)); }));
}

task<std::map<lane_name, lane_record>> read_lane_records(const async_engine& api) {
  auto records = must(co_await api.read([&](store::view& stored) { return stored.lanes(); }));
  for (const lane_policy& each : api.queue().lanes()) records.try_emplace(each.name, each.kind);
  co_return records;
}

}  // namespace headway::http
