#pragma once

#include <memory>
#include <string_view>

#include "store/backend/backend.hpp"
#include "store/journal/overlay.hpp"

namespace headway::store {

/// The journal's own rows are those of the table `meta` from this key on. Nobody above it sees them,
/// except that a walk meets the damaged ones, so that a check finds them.
inline constexpr std::string_view journal_keys = "~";

/// The tables whose keys come in no order, which are what the journal is for.
[[nodiscard]] bool is_journaled(table in);

/// The tables as they would be with the overlay's rows in them.
[[nodiscard]] std::unique_ptr<snapshot> overlaid(std::unique_ptr<snapshot> tables,
                                                 std::shared_ptr<const overlay> recent);

}  // namespace headway::store
