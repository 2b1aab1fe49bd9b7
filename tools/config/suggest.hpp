#pragma once

#include <span>
#include <string>
#include <string_view>

namespace headway::config {

/// What to tell someone who wrote an unknown name: `did you mean lease?`, or else all that there are.
[[nodiscard]] std::string suggest(std::string_view written, std::span<const std::string> known);

}  // namespace headway::config
