// What a command, such as `/apply`, finds when its turn has come.
#pragma once

#include <optional>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// Whether a barrier may have been written without sight of what it acts on. It has been seen if the last run
/// passed, on the barrier's head, and ended in an earlier second than the barrier's own time.
[[nodiscard]] bool is_unseen(const lineage& state, const item& barrier);

/// Whether running an item could undo its pull request's close. An operator's `force` overrules that.
[[nodiscard]] bool finds_it_closed(const lineage& state, const item& x);

/// For a replaceable comment that finds it so. It needs no successor, since the lane may never have had the
/// close.
[[nodiscard]] std::optional<retirement> outrun_by_close(const lineage& state, const item_ptr& x);

}  // namespace headway::rules
