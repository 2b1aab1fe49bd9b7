#pragma once

#include <cstdint>
#include <memory>

#include "store/backend/backend.hpp"
#include "store/postgres/election/leadership.hpp"
#include "store/postgres/sql/database.hpp"

namespace headway::store::postgres {

/// The store, for one leadership. Every write checks the epoch in its own transaction, and everything fails
/// once the leadership has ended. New work is refused beyond `max_size` bytes of keys and values.
/// Throws `failure`.
[[nodiscard]] std::unique_ptr<backend> open(const database& at, const leadership& held,
                                            std::uint64_t max_size, open_mode mode = open_mode::write);

/// The store, to be read while any node goes on with it. Its `write` throws.
[[nodiscard]] std::unique_ptr<backend> open_to_read(const database& at, std::uint64_t max_size);

}  // namespace headway::store::postgres
