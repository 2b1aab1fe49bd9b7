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

/// Throws `failure`.
[[nodiscard]] std::shared_ptr<backend> open(const location& where, open_mode mode = open_mode::write);

}  // namespace headway::store
