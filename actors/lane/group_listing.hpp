#pragma once

#include "actors/inspection.hpp"

namespace headway::actors {

/// A page of the groups that have waiting or leased items, a hold or an override.
[[nodiscard]] groups_reading read_groups(const rules::turn_queue& turns, const group_query& query,
                                         time_point now);

}  // namespace headway::actors
