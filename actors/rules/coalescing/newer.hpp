#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actors/rules/coalescing/commit_chain.hpp"

namespace headway::rules {

/// Whether one of the two can be newer: they are of one work, or both tell their pull request's state.
[[nodiscard]] bool in_one_order(const item& a, const item& b);

/// Tells which of two replaceable or closing items is newer. The relation has no cycles but is not
/// transitive, so it is no comparator for a sort.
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

  /// Adds those of any other work than `x`'s, which cannot cover it.
  void find_newer_of_other_work(const item& x, trait with, const item_test& fits,
                                std::vector<item_ptr>& found);

  /// The items of any work that have `x`'s version, the latest arrival first.
  [[nodiscard]] const std::vector<item_ptr>& of_same_version(const item& x) { return tie_of(x).peers; }

  /// The first of them than which none is newer; null if there are none.
  [[nodiscard]] item_ptr newest_of(const std::vector<item_ptr>& items);

private:
  /// How events of one version moved the head, or the base.
  class moves {
  public:
    void add(std::string_view from, std::string_view to);
    [[nodiscard]] bool empty() const { return links_.empty(); }
    /// Whether they lead from the one to the other, and not back.
    [[nodiscard]] bool lead_only(std::string_view from, std::string_view to);

  private:
    const std::set<std::string_view>& reached_from(std::string_view start);

    std::vector<std::pair<std::string_view, std::string_view>> links_;
    std::map<std::string, std::set<std::string_view>, std::less<>> reachable_;
  };

  /// What is known of the items that share a version, whatever their work.
  struct tie {
    std::vector<item_ptr> peers;
    moves heads;
    moves bases;
    bool has_reopening = false;
    std::optional<item_id> winner;  ///< By the forge's word.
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

  const lineage& state_;
  std::map<sort_key, tie> ties_;
  std::map<std::int64_t, window> windows_;  ///< By scale.
};

}  // namespace headway::rules
