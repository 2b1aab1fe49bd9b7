#include "tools/headway/cli/input.hpp"

#include <iostream>

#include <fmt/core.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"

namespace headway::cli {

std::string input_name(const std::string& file) {
  return file == "-" ? "standard input" : printable(file);
}

std::string read_input(const std::string& file) {
  auto text = file == "-" ? read_text(std::cin) : read_text(file);
  if (!text) throw failure{fmt::format("cannot read {}: {}", input_name(file), text.error())};
  return std::move(*text);
}

}  // namespace headway::cli
