// Finds lineages by whatever a person has at hand.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "http/engine/repository_names.hpp"
#include "http/metrics/ignored_log.hpp"
#include "store/model/policy.hpp"
#include "store/view.hpp"

namespace headway::http {

inline constexpr std::size_t max_matches = 50;
inline constexpr std::size_t max_ignored_shown = 20;  ///< Of pushes, and as many of other events.

BOOST_DEFINE_ENUM_CLASS(matched_by, key, delivery_id, head, id)

struct match {
  matched_by by;
  item_ptr found;  ///< For a key, the item that counts; for a head, its run.
};

struct findings {
  std::vector<match> matches;  ///< One for each lineage.
  bool more = false;           ///< Others match too.
  std::string commit;          ///< If the text was taken to name one.
  /// The lineages of the pull request that was named with the commit, if none of them has that.
  std::vector<match> without_commit;
  std::vector<ignored_webhook> ignored;
};

struct search_scope {
  std::vector<lane_policy> lanes;
  std::vector<std::string> sources;  ///< With whose names the keys of webhooks begin.
  const repository_names* names = nullptr;
  const ignored_log* ignored = nullptr;
};

/// Takes the text as a key with or without its source, a number such as `#7`, a forge's URL, a delivery id,
/// the start of a head, and an item id.
[[nodiscard]] findings search(store::view& stored, const search_scope& scope, std::string_view text);

}  // namespace headway::http
