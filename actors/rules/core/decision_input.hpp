#pragma once

#include <set>
#include <string>
#include <vector>

#include "store/model/lineage.hpp"

namespace headway::rules {

struct recalled {
  std::vector<item_ptr> items;
  std::set<std::string> imported;
  output printed;
  std::set<lineage_key> taken;  ///< Result keys that other lineages are known to have.
  leaving_lineage leaving;
};

/// The outside world, as far as a decision knows it.
struct decision_input {
  time_point now;
  serial fresh = 0;  ///< The first of `serials_for(command)` that nothing else uses.
  recalled stored;   ///< What `needs_of` asked for, read while no write was in flight.
};

}  // namespace headway::rules
