#pragma once

#include <deque>
#include <vector>

#include "tests/actors/simulation/world/scene.hpp"

namespace headway::sim {

/// Carries deliveries to the server: in any order, late, and more than once.
class network {
public:
  explicit network(const scene& in) : in_{in} {}

  void post(address to, rules::command asked);

  /// Delivers some of what is under way. What is refused is usually sent again.
  void deliver();

  /// Repeats an earlier delivery, now and then under another key or a new delivery id.
  void redeliver();

  /// Puts back under way the deliveries that have got stuck.
  void release_stragglers();

  [[nodiscard]] bool empty() const { return under_way_.empty(); }

private:
  struct parcel {
    address to;
    rules::command asked;
    int renamings = 0;  ///< Before it was posted.
  };

  void send(const parcel& sent);

  const scene& in_;
  std::vector<parcel> under_way_;
  std::vector<parcel> stragglers_;
  std::deque<parcel> delivered_;
  int copies_ = 0;
};

}  // namespace headway::sim
