#pragma once

#include <map>
#include <memory>
#include <vector>

#include "actors/rules/turns/turn_queue.hpp"
#include "actors/runtime/context.hpp"

namespace headway::actors {

/// What the actors start from. Only the lineages that have a lease are loaded for it.
struct recovered {
  struct lane {
    std::shared_ptr<rules::turn_queue> ready;
    bool paused = false;
  };

  std::map<lane_name, lane> lanes;
  std::vector<msg::leased_item> leased;
};

/// Throws `store::failure` and `store::damaged`.
[[nodiscard]] recovered recover(const context& shared);

}  // namespace headway::actors
