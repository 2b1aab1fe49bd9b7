// With `verify_head`, the forge says which of the items that nothing else can order is the newest.
#pragma once

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// Whether something of the item's version is neither newer nor older than it.
[[nodiscard]] bool is_tied(const lineage& state, const item& x);

/// Makes the item that agrees with the forge the newest of `x`'s version, if there is one.
void settle_tie(lineage_edit& next, const item& x, const head_check& live);

}  // namespace headway::rules
