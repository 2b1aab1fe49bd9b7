#pragma once

#include <cstddef>
#include <deque>
#include <utility>

#include "tests/actors/simulation/checker/checker.hpp"
#include "tests/actors/simulation/checker/strangers.hpp"
#include "tests/actors/simulation/world/dice.hpp"

namespace headway::sim {

inline constexpr std::string_view source_lane = "by-source";
inline constexpr std::string_view arrival_lane = "by-arrival";
inline constexpr std::string_view publication_lane = "publications";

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

  const lane_name& any_lane() const { return roll.member_of(server.options.lanes).name; }

  dice& roll;
  test::stage& server;
  checker& check;
  findings& out;
};

/// Adds to a list that keeps only the latest.
template <class T>
void keep_latest(std::deque<T>& list, T added, std::size_t limit) {
  list.push_back(std::move(added));
  if (list.size() > limit) list.pop_front();
}

}  // namespace headway::sim
