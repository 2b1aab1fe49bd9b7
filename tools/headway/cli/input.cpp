#include "tools/headway/cli/input.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"

namespace headway::cli {

std::string input_name(const std::string& file) {
  return file == "-" ? "standard input" : printable(file);
}

std::string read_input(const std::string& file) {
  std::ifstream opened;
  if (file != "-") {
    opened.open(file, std::ios::binary);
    const int cause = opened ? EISDIR : errno;
    if (!opened || std::filesystem::is_directory(file))
      throw failure{
          fmt::format("cannot read {}: {}", input_name(file), std::generic_category().message(cause))};
  }
  std::ostringstream bytes;
  bytes << (file == "-" ? std::cin : opened).rdbuf();
  if (bytes.view().starts_with("\xFF\xFE") || bytes.view().starts_with("\xFE\xFF"))
    throw failure{input_name(file) + " is UTF-16; save it as UTF-8"};
  return std::move(bytes).str();
}

}  // namespace headway::cli
