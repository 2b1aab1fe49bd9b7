#pragma once

#include <functional>
#include <map>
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

  /// They take the questions, to be answered later. The forge need not exist yet.
  [[nodiscard]] static std::map<std::string, forge_lookup> lookups_of(forge* later);
  void answer_one(bool may_fail);
  [[nodiscard]] bool has_questions() const { return !questions_.empty(); }

private:
  struct pull_request {
    address at;
    std::string source;
    history truth;
    bool fans_out = false;  ///< Both coalescing lanes get its events.
    std::string fork_of;    ///< Empty for a branch of the repository.
    int locks_one_in = 0;   ///< Of its events, and likewise for `once`. Zero is none.
    int once_one_in = 0;
  };

  template <class T>
  void ask(const item& about, reply<T> answer, std::function<T(const pull_request&, bool may_lag)> word);
  void give_people(const pull_request& pull, item_facts& facts) const;
  void give_command(pull_request& pull);
  void stray_event(const pull_request& pull);
  [[nodiscard]] std::int64_t second() const;
  void announce(const pull_request& pull, item_facts facts);

  const scene& in_;
  network& wire_;
  std::int64_t began_;
  std::vector<pull_request> pulls_;
  std::vector<std::function<void(bool may_fail)>> questions_;
  std::int64_t events_ = 0;
};

}  // namespace headway::sim
