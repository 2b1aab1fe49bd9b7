#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actors/rules/coalescing/commit_chain.hpp"

namespace headway::rules {

/// Tells which of two replaceable or closing items of one work is newer. The relation has no
/// cycles but is not transitive, so it is no comparator for a sort.
///
/// It remembers the commits that it has followed, so keep it for a series of questions.
class recency {
public:
  explicit recency(const lineage& state) : state_{state} {}

  /// The rule by which `y` is strictly newer than `x`, if it is.
  [[nodiscard]] std::optional<supersede_reason> newer(const item& y, const item& x);

  /// The ranks around an item in which rank does not tell which is newer: those of its version, or the
  /// chain that it is in. What lies above them on its scale is newer, and what lies below is older.
  [[nodiscard]] selection peers_of(trait with, const item& x);

  /// Whether it is among the latest pushes of a branch, which their commits order.
  [[nodiscard]] bool is_in_chain(const item& x) { return window_with(x) != nullptr; }

  /// Adds the items that are newer than `x` and pass the test, from the top of `x`'s scale down, but no
  /// further than it takes to have the newest of them. `among` gives their trait and an upper bound.
  void find_newer(const item& x, const selection& among, const item_test& fits, std::vector<item_ptr>& found);

  /// The first of them than which none is newer; null if there are none.
  [[nodiscard]] item_ptr newest_of(const std::vector<item_ptr>& items);

private:
  using head_set = std::set<std::string_view>;

  /// What is known of the items that share a scale and a version.
  struct tie {
    std::vector<item_ptr> links;
    bool has_reopening = false;
    std::optional<item_id> winner;  ///< By the forge's word.
    std::map<std::string, head_set, std::less<>> reachable;
  };

  /// The latest items of a scale without versions.
  struct window {
    std::vector<item_ptr> items;  ///< None unless a branch's.
    std::optional<commit_chain> chain;
  };

  std::optional<supersede_reason> newer_in_tie(const item& y, const item& x);
  std::optional<supersede_reason> newer_without_version(const item& y, const item& x);
  tie& tie_of(const item& x);
  window* window_with(const item& x);
  /// Whether pushes of one version lead from the one's head to the other's.
  static bool leads(tie& among, const item& from, const item& to);

  const lineage& state_;
  std::map<sort_key, tie> ties_;
  std::map<std::int64_t, window> windows_;  ///< By scale.
};

}  // namespace headway::rules
