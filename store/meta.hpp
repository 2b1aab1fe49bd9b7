// What a store says about itself.
#pragma once

#include <cstdint>
#include <string_view>

#include "store/format/keys.hpp"
#include "store/view.hpp"

namespace headway::store {

[[nodiscard]] row meta_row(std::string_view key, std::int64_t value);

/// The format that the store says it has. Nothing if it is new, or that row is damaged.
[[nodiscard]] std::optional<std::int64_t> format_of(snapshot& store);

/// Those that its format has. Only they may be read in a store that has not been upgraded.
[[nodiscard]] std::vector<table> tables_in(snapshot& store);

/// Throws `failure` unless this release reads that format. `what` has it, such as "the store".
void expect_format(std::int64_t format, std::string_view what);

/// Throws `failure` for a store of a newer format, or one that was only partly copied.
void expect_usable(view& stored);

}  // namespace headway::store
