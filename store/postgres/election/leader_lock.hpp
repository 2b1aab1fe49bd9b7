#pragma once

#include <optional>

#include "store/model/members.hpp"
#include "store/postgres/sql/connection.hpp"

namespace headway::store::postgres {

/// What a node does to the leader lock and to its row among the nodes, on a session of its own. Whatever
/// locks the leader lock is a transaction of one short statement, so that no stalled node is left holding it.
/// Throws as `connection` does, and is then of no further use.
class leader_lock {
public:
  /// Creates the schema if there is none.
  leader_lock(const database& at, member self);

  /// Records that this node is there.
  [[nodiscard]] members attend();
  void leave();

  /// Begins a new epoch, if the leader lock has expired or is this node's. By then every commit of the old
  /// epoch has either been made or can no longer be.
  [[nodiscard]] std::optional<std::int64_t> take();

  /// False if another epoch has begun.
  [[nodiscard]] bool renew(std::int64_t epoch);
  void release();

private:
  connection session_;
  member self_;
};

}  // namespace headway::store::postgres
