// Finds lineages by whatever a person has at hand.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "http/engine/repository_names.hpp"
#include "store/view.hpp"

namespace headway::http {

inline constexpr std::size_t max_matches = 50;

BOOST_DEFINE_ENUM_CLASS(matched_by, key, delivery_id, head, id)

struct match {
  matched_by by;
  item_ptr found;  ///< The newest in its lineage that matches; for a head, a replaceable one if there is any.
};

struct search_scope {
  std::vector<lane_name> lanes;
  std::vector<std::string> sources;  ///< With whose names the keys of webhooks begin.
  const repository_names* names = nullptr;
};

/// Takes the text as a key with or without its source, a number such as `#7`, the URL of a pull request,
/// issue or commit on any of the forges, a delivery id, the start of a head, and an item id. One match for
/// each lineage.
[[nodiscard]] std::vector<match> search(store::view& stored, const search_scope& scope,
                                        std::string_view text);

}  // namespace headway::http
