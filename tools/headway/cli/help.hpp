// The text of `--help`.
#pragma once

#include <string>
#include <vector>

#include "tools/headway/cli/command.hpp"

namespace headway::cli {

/// The commands under their headings.
[[nodiscard]] std::string help_for(const std::vector<command>& commands);

/// One command's usage, options and examples.
[[nodiscard]] std::string help_for(const command& one);

}  // namespace headway::cli
