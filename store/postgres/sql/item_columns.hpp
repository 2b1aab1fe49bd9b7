// What plain SQL can read of an item. Headway writes these columns beside the record, and never reads them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "store/model/item.hpp"

namespace headway::store::postgres {

struct item_column {
  std::string_view name;
  std::string_view type;
  /// Valid text for that type, whatever the item holds, or nothing for null. A time is in microseconds.
  std::optional<std::string> (*value)(const item&);
};

/// A change to these is a new version of the schema.
[[nodiscard]] std::span<const item_column> item_columns();

}  // namespace headway::store::postgres
