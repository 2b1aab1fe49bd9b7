// The parts of a `turn_queue`, and their orders.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "actors/rules/turns/limiter.hpp"
#include "store/model/ids.hpp"

namespace headway::rules {

struct lock_line;
struct turn_group;

/// A lineage that has waiting or leased items.
struct queued_lineage {
  /// The earliest place first, and then the earliest arrival.
  struct by_place {
    bool operator()(const queued_lineage* a, const queued_lineage* b) const {
      return std::tie(a->place, a->arrival, *a->key) < std::tie(b->place, b->arrival, *b->key);
    }
  };

  const lineage_key* key = nullptr;
  turn_group* group = nullptr;
  std::int64_t waiting = 0;

  std::optional<time_point> due;  ///< Nothing while it has nothing to hand out.
  time_point since;
  time_point place;  ///< `since`, moved by its priority.
  serial arrival = 0;
  bool ready =
      false;  ///< It is due and not taken, so among its group's `ready` unless its line has not admitted it.
  lock_line* line = nullptr;  ///< If its next item needs a lock.

  turn_group* taken_in = nullptr;  ///< While a claim is visiting it.
  turn_group* leased_in = nullptr;
  std::int64_t leases = 0;
  std::optional<time_point> behind_since;  ///< While an item waits behind its own lineage's run.
};

struct turn_group {
  /// The fewest leased items for its weight first, then the earliest turn, then the earliest place.
  struct by_turn {
    bool operator()(const turn_group* a, const turn_group* b) const {
      const auto load = [](const turn_group* of, const turn_group* against) {
        return std::pair{of->limit.running * against->limit.weight(), of->turn};
      };
      if (load(a, b) != load(b, a)) return load(a, b) < load(b, a);
      return queued_lineage::by_place{}(*a->ready.begin(), *b->ready.begin());
    }
  };

  limiter limit;
  const std::string* name = nullptr;
  std::int64_t lineages = 0;
  std::int64_t waiting = 0;
  std::set<queued_lineage*, queued_lineage::by_place> ready;
  std::set<queued_lineage*, queued_lineage::by_place>
      want_locks;                         ///< They stand in their lines unless it is `stopped`.
  bool stopped = false;                   ///< By a pause or a hold.
  std::multiset<time_point> waits_since;  ///< Of its lineages that are ready, or wait behind their own run.
  std::int64_t turn = 0;  ///< On the lane's count of turns, which a turn advances less for a greater weight.
  bool eligible = false;
  std::optional<limit_kind> at_limit;
  std::optional<time_point> look_again;
};

}  // namespace headway::rules
