#pragma once

#include <string>

namespace headway::cli {

/// What messages call a file that an argument names.
[[nodiscard]] std::string input_name(const std::string& file);

/// A pipe or a device may never end.
inline constexpr std::size_t max_piped_input = std::size_t{128} << 20U;

/// All of the file, or for `-` of standard input. By default it may be as large as any `max_body`. Throws
/// `failure` if it cannot be read, or is too large.
[[nodiscard]] std::string read_input(const std::string& file,
                                     std::size_t max_file_size = std::size_t{1} << 30U);

}  // namespace headway::cli
