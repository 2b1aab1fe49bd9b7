#include "store/model/ids.hpp"

#include "store/base/text.hpp"

namespace headway {

std::string to_string(item_id id) {
  return std::to_string(id.value);
}

std::optional<item_id> parse_item_id(std::string_view text) {
  const auto number = whole_number<serial>(text);
  return number > 0 ? std::optional{item_id{*number}} : std::nullopt;
}

}  // namespace headway
