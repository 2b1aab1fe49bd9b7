// Actors' readings as JSON. A state is flat: values, and lists of records that are alike. That lets
// the consoles draw it without knowing its fields.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <boost/json/object.hpp>

#include "actors/inspection.hpp"

namespace headway::http {

BOOST_DEFINE_ENUM_CLASS(actor_kind, supervisor, writer, lane, lineage)

/// The most records in one of a state's lists. If there are more, the state has `LIST_left_out`.
inline constexpr std::size_t max_listed = 100;

[[nodiscard]] boost::json::object actor_json(actor_kind kind, const vitals& read,
                                             const std::optional<lane_name>& lane = {},
                                             const std::optional<lineage_key>& key = {});

/// Leaves out what belongs to other lanes than these.
[[nodiscard]] boost::json::object state_json(const supervisor_reading& read,
                                             std::span<const lane_policy> lanes,
                                             const std::map<lane_name, duration>& timers);
[[nodiscard]] boost::json::object state_json(const writer_reading& read);
[[nodiscard]] boost::json::object state_json(const lane_reading& read);
[[nodiscard]] boost::json::object state_json(const lineage_reading& read);

}  // namespace headway::http
