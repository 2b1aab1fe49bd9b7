// The lineages of one lane that wait for each lock.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "actors/rules/turns/group.hpp"
#include "actors/rules/turns/lock_table.hpp"

namespace headway::rules {

struct lock_line {
  const std::string* name = nullptr;
  std::int64_t lineages = 0;  ///< Whose next item needs the lock, now or later.
  /// Those that are due and whose group is not stopped, also while a claim is visiting them.
  std::set<queued_lineage*, queued_lineage::by_place> waiting;
  queued_lineage* admitted = nullptr;  ///< The only one that claims see.
  bool shut = false;                   ///< It has asked for the lock, and has not been called since.
  std::optional<lock_bid> told = lock_bid{};
  bool to_admit = false;
  bool to_tell = false;

  [[nodiscard]] queued_lineage* head() const { return shut || waiting.empty() ? nullptr : *waiting.begin(); }
};

[[nodiscard]] inline lock_place place_in_line(const queued_lineage& it) {
  return {it.place, it.arrival, *it.key};
}

/// Whether that is the lock of the lineage's next item. An empty name is none.
[[nodiscard]] inline bool needs_lock(const queued_lineage& it, std::string_view lock) {
  return it.line == nullptr ? lock.empty() : *it.line->name == lock;
}

using named_bids = std::vector<std::pair<std::string, lock_bid>>;

/// A part of a `turn_queue`. Of each line, claims see the first lineage at most, however many wait behind it.
class lock_lines {
public:
  [[nodiscard]] bool empty() const { return lines_.empty(); }

  /// Gives a lineage that stands in no line its lock; an empty name is none.
  void assign(queued_lineage& it, std::string_view lock);
  void join(queued_lineage& it);
  void leave(queued_lineage& it);

  void shut(lock_line& line);
  /// The line's bid is told again too.
  void open(const std::string& lock);

  /// A line that should admit another lineage than it does, or null.
  [[nodiscard]] lock_line* next_to_admit();

  /// What has changed since the last call. A lane that is not `attended` keeps no lock from the others.
  /// No line may be left to admit.
  [[nodiscard]] named_bids take_bids(bool attended);

private:
  lock_line& line_named(const std::string& lock);
  void touch(lock_line& line);
  void tell_later(lock_line& line);

  std::map<std::string, lock_line> lines_;
  std::vector<lock_line*> to_admit_;
  std::vector<lock_line*> to_tell_;
  bool attended_ = false;
};

}  // namespace headway::rules
