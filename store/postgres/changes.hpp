#pragma once

#include <span>

#include "store/backend/backend.hpp"
#include "store/postgres/sql/connection.hpp"

namespace headway::store::postgres {

/// Removes from the front of `rows` as many of one table as suit one statement, and returns the
/// statement that applies them. That returns the table's new size in bytes.
[[nodiscard]] statement take_changes(std::span<const row>& rows);

}  // namespace headway::store::postgres
