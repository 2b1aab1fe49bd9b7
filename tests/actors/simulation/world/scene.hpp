#pragma once

#include <cstddef>
#include <deque>
#include <utility>

#include "tests/actors/simulation/checker/checker.hpp"
#include "tests/actors/simulation/checker/lanes.hpp"
#include "tests/actors/simulation/checker/strangers.hpp"
#include "tests/actors/simulation/world/dice.hpp"

namespace headway::sim {

/// What everybody in the simulated world has to hand.
struct scene {
  /// Sends a command under the checker's eyes.
  void submit(const address& to, const rules::command& asked,
              reply<rules::answer>::callback then = {}) const {
    check.sent(to, asked);
    server->submit(
        to.first, to.second, asked,
        reply<rules::answer>{[this, to, asked, then = std::move(then)](result<rules::answer> answer) mutable {
          check.answered(to, asked, answer);
          if (then) then(std::move(answer));
        }});
  }

  /// Usually one that senders feed.
  lane_name any_lane() const {
    return roll.one_in(4) ? roll.member_of(server.options.lanes).name
                          : names.now(roll.one_of({source_lane, arrival_lane, publication_lane}));
  }

  dice& roll;
  test::stage& server;
  checker& check;
  findings& out;
  renaming& names;
};

/// Adds to a list that keeps only the latest.
template <class T>
void keep_latest(std::deque<T>& list, T added, std::size_t limit) {
  list.push_back(std::move(added));
  if (list.size() > limit) list.pop_front();
}

}  // namespace headway::sim
