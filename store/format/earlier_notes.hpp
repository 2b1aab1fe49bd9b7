#pragma once

#include <vector>

#include "store/backend/backend.hpp"

namespace headway::store {

/// Format 2 kept output, handovers, limits, repositories' names and charts in the table `notes`. Gives the
/// rows that take the place of such a note. None for one that stays, as one does that is damaged.
[[nodiscard]] std::vector<row> rows_in_place_of(const entry& note);

}  // namespace headway::store
