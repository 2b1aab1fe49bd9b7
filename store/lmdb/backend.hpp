#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "store/backend/backend.hpp"

namespace headway::store {

/// Opens the store in a folder. Unless it is only read, the folder stays locked until the store is
/// closed. Its file grows to `max_size` at most, and one that is replaced is kept under another name.
/// Throws `failure`.
[[nodiscard]] std::unique_ptr<backend> open_lmdb(const std::filesystem::path& folder, std::uint64_t max_size,
                                                 open_mode mode = open_mode::write);

}  // namespace headway::store
