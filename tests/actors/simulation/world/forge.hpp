#pragma once

#include <string>
#include <vector>

#include "tests/actors/simulation/world/history.hpp"
#include "tests/actors/simulation/world/network.hpp"

namespace headway::sim {

/// Where pull requests and branches are opened, pushed to, closed and talked about. It feeds the coalescing
/// lanes.
class forge {
public:
  forge(const scene& in, network& wire);

  /// A few things happen to one pull request.
  void act();

  /// Takes a question of `verify_head`, to be answered later.
  void ask(const item& about, reply<live_pull> answer);
  void answer_one(bool may_fail);
  [[nodiscard]] bool has_questions() const { return !questions_.empty(); }

private:
  struct pull_request {
    address at;
    std::string source;
    history truth;
    bool fans_out = false;  ///< Both coalescing lanes get its events.
  };

  void give_command(pull_request& pull);
  void stray_event(const pull_request& pull);
  [[nodiscard]] std::int64_t second() const;
  void announce(const pull_request& pull, item_facts facts);

  const scene& in_;
  network& wire_;
  std::int64_t began_;
  std::vector<pull_request> pulls_;
  std::vector<std::pair<address, reply<live_pull>>> questions_;
  std::int64_t events_ = 0;
};

}  // namespace headway::sim
