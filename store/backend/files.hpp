// System calls on paths. Each throws a `failure` that names the path and the cause.
#pragma once

#include <cerrno>
#include <filesystem>
#include <string_view>

#include "store/base/descriptor.hpp"

namespace headway::store {

[[noreturn]] void fail_on(const std::filesystem::path& path, std::string_view action, int error = errno);

/// A file that this creates is for its owner alone.
[[nodiscard]] descriptor open_path(const std::filesystem::path& path, int flags);
void sync_path(const std::filesystem::path& path, int flags);

}  // namespace headway::store
