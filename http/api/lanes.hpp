// What several routes look up about lanes. All throw `refused`.
#pragma once

#include <map>
#include <vector>

#include <boost/json/object.hpp>

#include "http/api/call.hpp"

namespace headway::http {

/// The lane of the query parameter `lane`, or else all that the caller may use.
[[nodiscard]] std::vector<lane_policy> lanes_in_view(const call& asked);

[[nodiscard]] task<lane_reading> read_lane(const async_engine& api, lane_name lane, lineage_query query);
[[nodiscard]] task<supervisor_reading> read_supervisor(const async_engine& api, lease_query query);

[[nodiscard]] task<groups_reading> read_groups(const async_engine& api, lane_name lane, lane_record stored,
                                               group_query query);

/// As `limit` and `limited_until`.
void add_blockage(boost::json::object& to, const std::optional<rules::blockage>& by);

/// Keeps only the items of that group, and of that repository in any letter case. An item that arrived under
/// another of the repository's names is kept too.
void narrow_to_tenant(const async_engine& api, store::item_filter& filter, std::optional<std::string> group,
                      const std::optional<std::string>& repository);

/// One for every lane of the engine, and for any other that the store has.
[[nodiscard]] task<std::map<lane_name, lane_record>> read_lane_records(const async_engine& api);

}  // namespace headway::http
