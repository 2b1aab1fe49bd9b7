#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actors/rules/core/lineage.hpp"

namespace headway::rules {

/// Beyond this many items of one version, their commits are not followed, and all of them run.
inline constexpr std::size_t max_linked_items = 128;

/// Tells which of two replaceable or closing items of one event is newer. The relation has no
/// cycles but is not transitive, so it is no comparator for a sort.
///
/// It remembers the commits that it has followed, so keep it for a series of questions.
class recency {
public:
  explicit recency(const lineage& state) : state_{state} {}

  /// The rule by which `y` is strictly newer than `x`, if it is.
  [[nodiscard]] std::optional<supersede_reason> newer(const item& y, const item& x);

private:
  using head_set = std::set<std::string_view>;

  /// The heads that pushes of `from`'s version lead to, starting at its head.
  const head_set& reachable(const item& from);

  const lineage& state_;
  std::optional<sort_key> version_;  ///< That the rest is about.
  std::vector<item_ptr> links_;
  std::map<std::string, head_set, std::less<>> reachable_;
};

}  // namespace headway::rules
