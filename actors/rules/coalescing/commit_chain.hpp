#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// How many items of one version, or of none, are weighed against each other.
inline constexpr std::size_t max_peers = 128;

/// Orders the latest pushes of a branch, which have no time, by their commits.
///
/// Y *follows* X if its `before` is X's head. It also follows all that arrived before it if its commits
/// cannot place it: it has no `before`, returns to an earlier head, or makes the branch again.
class commit_chain {
public:
  /// `pushes` are at most `max_peers`, in the order of arrival.
  explicit commit_chain(std::vector<item_ptr> pushes);

  /// The rule by which `y` is newer, if it is. An item that is not in the chain goes by arrival.
  [[nodiscard]] std::optional<supersede_reason> newer(const item& y, const item& x) const;

private:
  [[nodiscard]] std::optional<std::size_t> index_of(const item& x) const;

  std::vector<item_ptr> pushes_;
  std::vector<std::bitset<max_peers>> follows_;  ///< Directly or through others.
  std::bitset<max_peers> follows_all_;
};

}  // namespace headway::rules
