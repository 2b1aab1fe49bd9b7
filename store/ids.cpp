#include "store/ids.hpp"

#include <charconv>

namespace headway {

std::string to_string(item_id id) {
  return std::to_string(id.value);
}

std::optional<item_id> parse_item_id(std::string_view text) {
  item_id id;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), id.value);
  if (error != std::errc{} || end != text.end() || id.value <= 0) return std::nullopt;
  return id;
}

}  // namespace headway
