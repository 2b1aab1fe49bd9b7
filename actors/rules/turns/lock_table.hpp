// Who has each lock, over all lanes, and which lane's turn is next. None of it is stored: the leased items
// say who holds a lock, and the lanes say who waits.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "store/model/item.hpp"

namespace headway::rules {

/// A lineage's place in the line for a lock.
struct lock_place {
  time_point place;
  serial arrival = 0;
  lineage_key key;

  friend auto operator<=>(const lock_place&, const lock_place&) = default;
};

/// What one lane has waiting for a lock.
struct lock_bid {
  std::int64_t waiting = 0;         ///< Lineages whose next item is ready, and needs it.
  std::optional<lock_place> first;  ///< Nothing while the lane is not to be waited for.

  friend bool operator==(const lock_bid&, const lock_bid&) = default;
};

struct lock_reading {
  std::string name;
  item_ptr holder;
  std::optional<std::pair<lane_name, lineage_key>> first;  ///< In line.
};

/// A lock is taken from its reservation until that is given up, and for as long as an item that has it is
/// leased. A lane that has asked for it, whatever the answer, is told when it is worth asking again.
class lock_table {
public:
  void bid(const std::string& lock, const lane_name& lane, lock_bid made);

  /// Fails if the lock is taken, or another lane has an earlier place.
  [[nodiscard]] bool reserve(const std::string& lock, const lane_name& lane, const lock_place& place);
  void unreserve(const std::string& lock);

  /// For a leased item that has a lock. It may be told again.
  void begin_run(const item_ptr& leased);
  /// Null unless the lineage has such an item.
  [[nodiscard]] item_ptr run_of(const lane_name& lane, const lineage_key& key) const;
  /// If the lineage's next item `wants_it_again`, no other lane gets the lock before that has its place.
  void end_run(const item& ended, bool wants_it_again);

  /// The lanes to tell, each with its lock.
  [[nodiscard]] std::vector<std::pair<lane_name, std::string>> take_calls() {
    return std::exchange(calls_, {});
  }

  [[nodiscard]] bool empty() const { return locks_.empty(); }
  [[nodiscard]] lock_reading read(const std::string& lock) const;
  /// By lane, the lineages that wait for a lock which an item holds.
  [[nodiscard]] std::map<lane_name, std::int64_t> locked_out() const;

private:
  struct entry {
    bool reserved = false;
    std::vector<item_ptr> runs;  ///< One at most, unless a store that was damaged has brought more.
    std::map<lane_name, lock_bid> bids;
    std::set<lane_name> to_call;
  };
  using entry_map = std::map<std::string, entry>;

  void offer(entry_map::iterator lock);

  entry_map locks_;
  std::map<lane_name, std::map<lineage_key, item_ptr>> runs_;
  std::vector<std::pair<lane_name, std::string>> calls_;
};

}  // namespace headway::rules
