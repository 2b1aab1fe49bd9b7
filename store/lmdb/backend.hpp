#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "store/backend.hpp"

namespace headway::store {

/// Opens or creates the store in a folder, which stays locked until the store is closed. Its file
/// grows to `max_size` at most. Throws `failure`.
[[nodiscard]] std::unique_ptr<backend> open_lmdb(const std::filesystem::path& folder, std::uint64_t max_size);

}  // namespace headway::store
