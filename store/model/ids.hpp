#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/base/named.hpp"

namespace headway {

/// A number from the store's one sequence, which never repeats or goes back. Ids, arrivals and
/// lease revisions are all drawn from it.
using serial = std::int64_t;

using item_id = named<serial, struct item_id_tag>;
using body_id = named<serial, struct body_id_tag>;
using lane_name = named<std::string, struct lane_name_tag>;
using lineage_key = named<std::string, struct lineage_key_tag>;
using lease_token = named<std::string, struct lease_token_tag>;

[[nodiscard]] std::string to_string(item_id id);
[[nodiscard]] std::optional<item_id> parse_item_id(std::string_view text);

}  // namespace headway
