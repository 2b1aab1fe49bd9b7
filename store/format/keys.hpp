// The keys of rows. A key is a sequence of parts, so its leading parts select a range.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "store/backend/backend.hpp"
#include "store/model/item.hpp"

namespace headway::store {

/// Text that can be found by its beginning, at the price of being cut to `max_size`.
struct searchable {
  static constexpr std::size_t max_size = 64;
  std::string_view text;
};

/// Eight bytes that sort as the number does.
void append_part(std::string& key, std::int64_t number);
/// A length and the text, or a digest in place of text too long for a key.
void append_part(std::string& key, std::string_view text);
void append_part(std::string& key, searchable part);
void append_part(std::string& key, time_point time);
void append_part(std::string& key, const review_tuple& tuple);

template <class T>
  requires std::same_as<T, bool> || described_enum<T>
void append_part(std::string& key, T choice) {
  key += static_cast<char>(choice);
}

template <class T, class Tag>
void append_part(std::string& key, const named<T, Tag>& name) {
  append_part(key, name.value);
}

template <class... Parts>
[[nodiscard]] std::string key_of(const Parts&... parts) {
  constexpr std::size_t usual_key_size = 96;
  std::string key;
  if constexpr (sizeof...(Parts) > 1) key.reserve(usual_key_size);
  (append_part(key, parts), ...);
  return key;
}

/// A delivery id is unique for each source and lane. What is posted to the API has no source.
[[nodiscard]] std::string delivery_key(std::string_view delivery_id, std::string_view source,
                                       const lane_name& lane);
/// The key that format 1 gave a webhook, whose item keeps it.
[[nodiscard]] std::string source_wide_delivery_key(std::string_view delivery_id, std::string_view source);

/// The keys that begin with `prefix`.
[[nodiscard]] key_range under(std::string prefix, std::size_t limit);

/// The id that ends the key of an item's row or index entry. Throws `damaged`.
[[nodiscard]] item_id id_ending(std::string_view key);

/// Takes a text off the front of a key. Empty for one that was hashed, which no lane's name is.
[[nodiscard]] std::string take_text(std::string_view& key);

inline constexpr std::string_view format_key = "format";
inline constexpr std::string_view sequence_key = "sequence";
inline constexpr std::string_view unfinished_key = "unfinished";  ///< Present while a copy is under way.
inline constexpr std::string_view upgrading_key = "upgrading";    ///< Likewise, for an upgrade.

}  // namespace headway::store
