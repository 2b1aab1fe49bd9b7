#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace headway::config {

/// What to tell someone who wrote an unknown name: `did you mean lease?`, or else all that there are.
[[nodiscard]] std::string suggest(std::string_view written, std::span<const std::string> known);

/// The known name that this is within two letters of, unless it is one itself.
[[nodiscard]] std::optional<std::string> misspelling_of(std::string_view written,
                                                        std::span<const std::string> known);

}  // namespace headway::config
