#pragma once

#include <map>
#include <string>

#include "tests/actors/simulation/checker/findings.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim {

/// Holds each start against its item's `lock` and `once`.
class lock_watch {
public:
  explicit lock_watch(findings& out) : out_{out} {}

  /// An item as it was known, and as it is now.
  void changed(const item& known, const item& now);
  /// An operator has asked for something that may be a retry.
  void allow_start(item_id id) { ++spare_starts_[id]; }

private:
  void started(const item& x);

  findings& out_;
  std::map<std::string, item_id> holders_;
  std::map<item_id, int> spare_starts_;  ///< Beyond the first.
};

}  // namespace headway::sim
