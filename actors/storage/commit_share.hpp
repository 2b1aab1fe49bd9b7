#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "actors/runtime/timing.hpp"

namespace headway::actors {

/// A commit stops growing at this many changes, so that the first in it does not wait too long.
inline constexpr std::size_t max_group = 1024;

/// How much of a commit is for changes other than arrivals. A webhook waits for the commit under way and then
/// for its own, so both are kept short while webhooks are coming.
class commit_share {
public:
  /// `last_took` is how long the commit before this one took.
  void begin(std::size_t arrivals, steady_time now, steady_time::duration last_took) {
    if (arrivals > 0) {
      wary_until_ = now + wariness;
      room_ += per_arrival * arrivals + last_took / time_per_change;
    } else {
      room_ += now < wary_until_ ? between_arrivals : max_group;
    }
    is_empty_ = arrivals == 0;
  }

  /// Whether a request of this size goes into the commit. If not, the room is saved up for it.
  [[nodiscard]] bool take(std::size_t changes) {
    if (changes > room_ && !is_empty_) return false;
    room_ -= std::min(changes, room_);
    is_empty_ = false;
    return true;
  }

  /// Nothing is left waiting, so no room is saved up.
  void clear() { room_ = 0; }

private:
  /// Its claim, its report, its removal and its lineage's, so that those keep up however fast work comes.
  static constexpr std::size_t per_arrival = 4;
  /// Where syncs are slow, more changes fit beside an arrival without its noticing.
  static constexpr std::chrono::microseconds time_per_change{500};
  static constexpr std::size_t between_arrivals = 64;
  /// For this long after an arrival, another is expected.
  static constexpr duration wariness{100};

  steady_time wary_until_ = steady_time::min();
  std::size_t room_ = 0;
  bool is_empty_ = true;
};

}  // namespace headway::actors
