// How older queues named a publication: by the run that made it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/model/item.hpp"

namespace headway::rules {

inline constexpr std::size_t max_run_id_digits = 30;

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
/// Null if it means none. Of two that a legacy key means, the one that came with it.
[[nodiscard]] item_ptr item_named(std::string_view id, std::span<const item_ptr> among);

/// For an index: an id names an item only if its `usual_spelling` is among the `names_of` that.
[[nodiscard]] std::string usual_spelling(std::string_view id);
[[nodiscard]] std::vector<std::string> names_of(const item& x);

}  // namespace headway::rules
