#pragma once

#include <string>

namespace headway::cli {

/// What messages call a file that an argument names.
[[nodiscard]] std::string input_name(const std::string& file);

/// All of the file, or for `-` of standard input. Throws `failure` if it cannot be read.
[[nodiscard]] std::string read_input(const std::string& file);

}  // namespace headway::cli
