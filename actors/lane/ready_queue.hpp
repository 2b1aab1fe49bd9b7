#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>

#include "store/model/lineage.hpp"

namespace headway::actors {

/// The lineages of a lane that a claim should visit, now or later, the longest due first.
/// While one claim has taken a lineage, no other gets it, whatever its next visit becomes.
class ready_queue {
public:
  void update(const lineage_key& key, std::optional<next_visit> next, time_point now);

  [[nodiscard]] bool has_due(time_point now);
  [[nodiscard]] std::optional<lineage_key> take_due(time_point now);

  /// Ends a claim's hold on a lineage. It is not due again before `not_before`.
  void put_back(const lineage_key& key, time_point not_before = time_point::min());

  [[nodiscard]] std::optional<time_point> next_due() const;
  [[nodiscard]] std::optional<time_point> oldest_ready(time_point now) const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

private:
  struct entry {
    std::optional<next_visit> next;
    bool taken = false;
  };
  using entry_map = std::unordered_map<lineage_key, entry>;

  struct due_first {
    bool operator()(const entry_map::value_type* a, const entry_map::value_type* b) const {
      return std::tie(a->second.next->due, a->second.next->place, a->first) <
             std::tie(b->second.next->due, b->second.next->place, b->first);
    }
  };

  template <class Edit>
  void edit(const lineage_key& key, Edit change);
  void follow_clock(time_point now);

  entry_map entries_;
  std::set<entry_map::value_type*, due_first> queue_;  ///< The entries that are not taken.
  time_point latest_;                                  ///< That the clock has shown.
};

}  // namespace headway::actors
