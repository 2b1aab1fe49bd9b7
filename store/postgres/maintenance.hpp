#pragma once

#include <cstdint>
#include <memory>

#include "store/backend/backend.hpp"
#include "store/postgres/sql/database.hpp"

namespace headway::store::postgres {

/// The store, for a command that must have it alone. It holds the leader lock until it is closed, so a node
/// that starts meanwhile stands by. It waits until a node that was killed no longer counts. Throws `failure`,
/// also if any node is running.
[[nodiscard]] std::shared_ptr<backend> open_alone(const database& at, std::uint64_t max_size, open_mode mode);

}  // namespace headway::store::postgres
