// Whether an item may start for a worker that runs nothing for a stranger.
#pragma once

#include <optional>
#include <string>

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// The first of these that is set holds. With none, the item runs.
struct admission {
  std::optional<question> open;        ///< It cannot be judged without the answer.
  std::optional<std::string> trouble;  ///< It waits for the forge.
  std::optional<distrust> untrusted;   ///< It is skipped.

  std::optional<pull_code> learnt;  ///< For `item::learnt`.
  std::string allows;               ///< A head that has turned out to be a writer's.
  bool by_stranger = false;         ///< For `item::by_stranger`.
};

/// For the item whose turn it is, by what the claim has found out so far.
[[nodiscard]] admission admit(const lineage& state, const item& x, const claim& asked);

void allow_head(lineage_record& record, const std::string& head);

/// An operator's `force` allows the item, and the head that it shows.
void allow_by_hand(lineage_record& record, item& x);

/// For an item that was skipped as untrusted: why, and what would let it run.
[[nodiscard]] std::string why_untrusted(const item& x);

}  // namespace headway::rules
