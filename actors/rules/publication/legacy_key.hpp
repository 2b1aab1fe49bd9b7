// How publications are named: by pull request, or as older queues did, by the run that made them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/model/item.hpp"

namespace headway::rules {

inline constexpr std::size_t max_run_id_digits = 30;

/// `owner/repo#7`, in lower case.
[[nodiscard]] lineage_key publication_key(std::string_view repository, std::int64_t number,
                                          std::string_view subject = {});
/// Reads that, in any letter case.
[[nodiscard]] std::optional<lineage_key> parse_publication_key(std::string_view text);

/// `owner/repo` or, for a forge with subgroups, a longer path.
[[nodiscard]] bool is_repository(std::string_view text);

/// The digits without leading zeros, if that is what the text is.
[[nodiscard]] std::optional<std::string> parse_run_id(std::string_view text);

/// `owner/repo#7@publish:RUN_ID:RUN_ATTEMPT`
struct legacy_key {
  std::string repository;
  std::int64_t number = 0;
  producer made_by;
};

[[nodiscard]] std::optional<legacy_key> parse_legacy_key(std::string_view text);

/// One spelling for each key: lower case, and no leading zeros.
[[nodiscard]] std::string spell(const legacy_key& key);

/// Whether a report's `id` means this item: it is the item's id, the legacy key that it came with,
/// or that of the run whose artifact it has now.
[[nodiscard]] bool names_item(std::string_view id, const item& x);

}  // namespace headway::rules
