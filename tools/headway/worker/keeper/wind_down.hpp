#pragma once

#include <functional>
#include <set>

#include "tools/headway/worker/keeper/family.hpp"

namespace headway::worker {

/// Asks a run's processes to end, each at most once, with SIGTERM.
///
/// It goes down from the command, and stops at a process that catches the signal and is no shell. Such a tool
/// ends its own helpers, and may need them until then: Terraform records what a plugin is making. What a
/// shell's trap starts is left alone too. Orphans are asked as they appear.
class wind_down {
public:
  /// `look` finds all that is left of the run.
  explicit wind_down(std::function<family()> look) : look_{std::move(look)} {}

  /// Asks those whose turn has come. False if none is left.
  bool ask_again();

private:
  struct turn {
    std::vector<relative> asked;  ///< Parents first.
    std::vector<relative::identity> passed;
    std::set<relative::identity> filters;
  };

  turn next_turn(const family& living) const;

  std::function<family()> look_;
  std::set<relative::identity> done_;
  std::set<relative::identity> filters_;  ///< Their turn comes when nothing writes to them any more.
};

}  // namespace headway::worker
