// Text from outside the process: files and environment variables.
#pragma once

#include <expected>
#include <istream>
#include <limits>
#include <optional>
#include <string>

namespace headway {

/// Nothing if it is unset or empty.
[[nodiscard]] std::optional<std::string> environment_variable(const char* name);

/// All of a stream or a file, without a byte order mark; or why not, as in `it is over 1 MiB`.
[[nodiscard]] std::expected<std::string, std::string> read_text(
    std::istream& in, std::size_t max_size = std::numeric_limits<std::size_t>::max());
[[nodiscard]] std::expected<std::string, std::string> read_text(
    const std::string& file, std::size_t max_size = std::numeric_limits<std::size_t>::max());

}  // namespace headway
