#pragma once

#include <cstdint>

#include "store/base/enums.hpp"

namespace headway {

BOOST_DEFINE_ENUM_CLASS(lane_kind, coalescing, publication)

BOOST_DEFINE_ENUM_CLASS(item_state, pending, processing, retryable, parked, completed, failed, superseded,
                        skipped)

/// Each event counts in exactly one total, so that saved work is never mistaken for finished work.
BOOST_DEFINE_ENUM_CLASS(total, queued, duplicate, reopened, deduplicated, superseded, completed, retried,
                        failed, skipped)

/// What the store keeps about a lane. The counts change in the commit that causes them.
struct lane_record {
  lane_kind kind = lane_kind::coalescing;
  bool paused = false;
  per<item_state, std::int64_t> depth;
  per<total, std::int64_t> totals;
  /// How often an item that had finished left that state again, or the lane. One that a move brings counts as
  /// minus one.
  per<item_state, std::int64_t> undone;

  friend bool operator==(const lane_record&, const lane_record&) = default;
};

}  // namespace headway
