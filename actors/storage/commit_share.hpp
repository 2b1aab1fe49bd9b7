#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "actors/runtime/timing.hpp"

namespace headway::actors {

/// A commit takes no more once it has this many arrivals, or this many other changes, so that the first in it
/// does not wait too long.
inline constexpr std::size_t max_group = 1024;

/// How much of a commit is for changes other than arrivals. A webhook waits for the commit under way and then
/// for its own, so both are kept short while webhooks are coming.
class commit_share {
public:
  void begin(std::size_t arrivals, steady_time now) {
    if (arrivals > 0) wary_until_ = now + wariness;
    const bool rested = now >= rests_until_;
    takes_any_size_ = rested && arrivals == 0;
    if (takes_any_size_)
      room_ = now < wary_until_ ? between_arrivals : max_group;
    else
      room_ += per_arrival * arrivals + (rested ? last_took_ / time_per_change : 0);
    taken_ = 0;
  }

  /// Whether a request of this size goes into the commit. If not, the room is saved up for it.
  [[nodiscard]] bool take(std::size_t changes) {
    if (changes > room_ && !takes_any_size_) return false;
    room_ -= std::min(changes, room_);
    taken_ += changes;
    takes_any_size_ = false;
    return true;
  }

  /// Nothing is left waiting, so no room is saved up.
  void clear() { room_ = 0; }

  /// A batch keeps every thread busy for a while. So a rest follows it, which leaves the cores to the
  /// webhooks.
  void end(steady_time now, steady_time::duration took) {
    last_took_ = took;
    if (taken_ >= min_batch && now >= hurries_until_)
      rests_until_ = std::min({now + rest_per_batch * took, now + max_rest, wary_until_});
  }

  /// A rest would hold up an arrival that waits for other changes, and more such arrivals are expected.
  void hurry(steady_time now) {
    rests_until_ = steady_time::min();
    hurries_until_ = now + wariness;
  }

  /// Until then, other changes get only the room that arrivals bring.
  [[nodiscard]] steady_time rests_until() const { return rests_until_; }

private:
  /// Its claim, its report, its removal and its lineage's, so that those keep up however fast work comes.
  static constexpr std::size_t per_arrival = 4;
  /// Where syncs are slow, more changes fit beside an arrival without its noticing.
  static constexpr std::chrono::microseconds time_per_change{500};
  static constexpr std::size_t between_arrivals = 32;
  /// For this long after an arrival, another is expected.
  static constexpr duration wariness{100};

  /// Fewer changes than this are no batch.
  static constexpr std::size_t min_batch = 16;
  /// Times as long as the batch's commit took.
  static constexpr int rest_per_batch = 8;
  /// A commit that took longer was waiting for its sync, and kept no core busy.
  static constexpr duration max_rest{30};

  steady_time wary_until_ = steady_time::min();
  steady_time rests_until_ = steady_time::min();
  steady_time hurries_until_ = steady_time::min();
  steady_time::duration last_took_{};
  std::size_t room_ = 0;
  std::size_t taken_ = 0;
  bool takes_any_size_ = true;  ///< The commit would otherwise be empty.
};

}  // namespace headway::actors
