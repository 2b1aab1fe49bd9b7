// A worker's reports on their way to the lineages, and the answer on its way back.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "actors/runtime/context.hpp"

namespace headway::actors {

/// Passes each report to its member's lineage, with the budget's verdict on that member. A report
/// about an item that the lease no longer holds is judged by the receipt that the item keeps.
/// `members` is nothing if the lease is not live.
void finish_members(const context_ptr& shared, msg::finish request,
                    const std::optional<std::vector<item_ptr>>& members,
                    const std::function<std::optional<duration>(const item&)>& next_attempt_in);

[[nodiscard]] std::unexpected<refusal> lease_lost();

}  // namespace headway::actors
