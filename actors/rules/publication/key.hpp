// A publication's key: its pull request, and what it is about within that.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "store/model/ids.hpp"

namespace headway::rules {

/// `owner/repo#7`, in lower case.
[[nodiscard]] lineage_key publication_key(std::string_view repository, std::int64_t number,
                                          std::string_view subject = {});
/// Reads that, in any letter case.
[[nodiscard]] std::optional<lineage_key> parse_publication_key(std::string_view text);

/// `owner/repo` or, for a forge with subgroups, a longer path.
[[nodiscard]] bool is_repository(std::string_view text);

}  // namespace headway::rules
