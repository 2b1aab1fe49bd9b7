#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "store/postgres/sql/connection.hpp"

namespace headway::store::postgres {

/// Snapshots, each a read-only transaction on a pooled connection. Safe on any thread. There are as
/// many connections as snapshots at once, which the threads that read put a bound on.
class readers {
public:
  readers(database from, session_options options)
      : database_{std::move(from)}, options_{std::move(options)} {}

  /// Its moment is that of its first read. It must not outlive this.
  [[nodiscard]] std::unique_ptr<snapshot> read();

private:
  class pooled_snapshot;

  std::unique_ptr<connection> take();
  void give_back(std::unique_ptr<connection> used) noexcept;

  database database_;
  session_options options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<connection>> idle_;  ///< Each has a `rollback` to settle.
};

}  // namespace headway::store::postgres
