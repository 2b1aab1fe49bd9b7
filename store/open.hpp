#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "store/backend/backend.hpp"

namespace headway::store {

struct location {
  std::filesystem::path folder;
  std::uint64_t max_size = 0;
  std::string url;  ///< Of a PostgreSQL database, which is then used instead of the folder.
};

[[nodiscard]] bool is_postgres_url(std::string_view text);

/// For messages. It has no password.
[[nodiscard]] std::string describe(const location& where);

/// Throws `failure`.
[[nodiscard]] std::shared_ptr<backend> open(const location& where, open_mode mode = open_mode::write);

}  // namespace headway::store
