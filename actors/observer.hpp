#pragma once

#include <chrono>
#include <cstddef>

#include "store/model/change.hpp"

namespace headway {

struct commit_sample {
  time_point at;
  std::size_t decisions = 0;
  std::chrono::microseconds took{};
};

/// Hears what the engine does, before anybody is answered. It is called from several threads, and
/// must not block. By itself it ignores everything.
class observer {
public:
  virtual ~observer() = default;

  /// Once for each commit, and for each decision that it made durable.
  virtual void synced(const commit_sample&) {}
  virtual void committed(const store::lineage_change&) {}

  /// An item was not superseded, or might not have been, because the check could not be made.
  virtual void failed_open(const lane_name&) {}

  /// A lineage actor died, and is being loaded again.
  virtual void restarted(const lane_name&) {}
};

}  // namespace headway
