#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "store/backend.hpp"

namespace headway::store {

struct location {
  std::filesystem::path folder;
  std::uint64_t max_size = 0;
};

/// Opens or creates a store, for this process alone. Throws `failure`.
[[nodiscard]] std::shared_ptr<backend> open(const location& where);

}  // namespace headway::store
