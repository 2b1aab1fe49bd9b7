// A worker's reports on their way to the lineages, and the answer on its way back.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "actors/runtime/context.hpp"

namespace headway::actors {

/// Passes each report to its member's lineage, with the budget's verdict on that member. A report
/// about an item that the lease no longer holds is judged by the receipt that the item keeps.
/// If the lease has expired, a report only says that its member's run has ended, and gets `lease_lost`.
void finish_members(const context_ptr& shared, msg::finish request, const std::vector<item_ptr>& members,
                    bool live, const std::function<std::optional<duration>(const item&)>& next_attempt_in);

[[nodiscard]] std::unexpected<refusal> lease_lost();

}  // namespace headway::actors
