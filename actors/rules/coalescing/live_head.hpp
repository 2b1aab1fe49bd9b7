// A lineage beside what the forge's API says of its pull request.
#pragma once

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// Whether the newest that the lineage has heard of its pull request is that it is open.
[[nodiscard]] bool is_open(const lineage& state);

/// The latest time at which a webhook told the pull request's state. An API that lags gives an earlier one.
[[nodiscard]] std::optional<time_point> last_told(const lineage& state);

/// Whether the forge says that a covered item has the live head, and has caught up with what covers it.
[[nodiscard]] bool has_live_head(const lineage& state, const retirement& despite, const head_check& live);

/// Whether something of the item's version is neither newer nor older than it.
[[nodiscard]] bool is_tied(const lineage& state, const item& x);

/// Makes the item that agrees with the forge the newest of `x`'s version, if there is one.
void settle_tie(lineage_edit& next, const item& x, const head_check& live);

}  // namespace headway::rules
