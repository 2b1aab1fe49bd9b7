#include "tools/headway/cli/input.hpp"

#include <filesystem>
#include <iostream>

#include <fmt/core.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"

namespace headway::cli {

std::string input_name(const std::string& file) {
  return file == "-" ? "standard input" : printable(file);
}

std::string read_input(const std::string& file, std::size_t max_file_size) {
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(file == "-" ? "/dev/stdin" : file, no_size);
  if (!no_size && size > max_file_size)
    throw failure{fmt::format("cannot read {}: it is over {}", input_name(file), format_size(max_file_size))};
  const std::size_t limit = no_size ? max_piped_input : std::max<std::size_t>(size, max_piped_input);
  auto text = file == "-" ? read_text(std::cin, limit) : read_text(file, limit);
  if (text) return std::move(*text);
  const bool endless = no_size && text.error().ends_with(format_size(limit));
  throw failure{fmt::format("cannot read {}: {}{}", input_name(file), text.error(),
                            endless ? "; more than that must be in a regular file" : "")};
}

}  // namespace headway::cli
