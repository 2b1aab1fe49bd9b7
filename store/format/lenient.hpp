#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/backend/backend.hpp"
#include "store/format/records.hpp"

namespace headway::store {

/// Logs that a reader had to get past damage, at most once a minute.
void report_damage(std::string_view what);

/// The record, or nothing if it is absent or damaged: for readers that must get past damage.
template <class T>
[[nodiscard]] std::optional<T> decode_if_sound(std::string_view key,
                                               const std::optional<std::string>& value) {
  if (!value) return std::nullopt;
  try {
    return decode<T>(key, *value);
  } catch (const damaged&) {
    report_damage("a damaged record was passed over");
    return std::nullopt;
  }
}

}  // namespace headway::store
