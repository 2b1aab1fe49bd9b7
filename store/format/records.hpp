#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "store/model/change.hpp"

namespace headway::store {

/// Rises with any change to the keys, the fields or the order of an enumeration that is stored.
inline constexpr std::int64_t format_version = 3;

/// A record of an earlier format reads as one of this. Only its table may have to change: see `upgrade`.
[[nodiscard]] constexpr bool is_known_format(std::int64_t format) {
  return format >= 1 && format <= format_version;
}

/// A long key is hashed in its row's key, so these rows repeat it in their values.
using lineage_row = std::pair<lineage_key, lineage_record>;
struct ready_row {
  lineage_key key;
  next_visit next;

  friend bool operator==(const ready_row&, const ready_row&) = default;
};

/// Which lineage a result's key belongs to.
struct result_row {
  lane_name lane;
  lineage_key lineage;
  std::optional<lineage_key> leads_to;  ///< Under a repository's later name, the key that its results have.
};

/// The sealed value of the row with that key. `T` is one of the types listed in `records.cpp`.
template <class T>
[[nodiscard]] std::string encode(std::string_view key, const T& record);

/// Throws `damaged`.
template <class T>
[[nodiscard]] T decode(std::string_view key, std::string_view value);

}  // namespace headway::store
