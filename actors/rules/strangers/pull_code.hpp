// The head of an item that names none, and whether that is in a fork.
#pragma once

#include <optional>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// What the item's own payload says, if it is about a pull request and tells.
[[nodiscard]] std::optional<pull_code> code_told_by(const item_facts& facts);

/// What the lineage's pull request had at the item's time, by the newest item that stands before it.
[[nodiscard]] std::optional<pull_code> code_before(const lineage& state, const item& x);

/// The same for an item that is older than all that tell, by the first that stands after it.
[[nodiscard]] std::optional<pull_code> code_after(const lineage& state, const item& x);

}  // namespace headway::rules
