#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tests/support/server.hpp"

namespace headway::test {

/// Senders and workers on both lane kinds, who keep books of what the server has told them.
class traffic {
public:
  traffic(const server& on, unsigned seed) : on_{on}, seed_{seed} {}

  /// Keeps the server busy until it is dead or `meanwhile` has returned.
  void run(const std::function<void()>& meanwhile);

  /// Holds the server to what it has said since the last call.
  void audit();

  /// Finishes all the work, and then holds the server to all that it ever said.
  void drain_and_audit();

  [[nodiscard]] int acknowledged() const { return acknowledged_; }
  [[nodiscard]] const std::vector<std::string>& broken_promises() const { return broken_; }

private:
  /// After a crash it repeats the request that got no answer, as a real one does.
  struct worker {
    std::string lane;
    int claims = 0;
    std::optional<reply> holds;
  };

  void send(std::mt19937& luck);
  /// False if there was nothing to do.
  bool work(worker& as, int wait_ms);
  void audit_item(const std::string& id, bool drained);
  void expect(bool holds, const std::string& promise);

  const server& on_;
  unsigned seed_;
  std::atomic<int> sent_ = 0;
  std::atomic<int> acknowledged_ = 0;
  std::array<worker, 3> workers_{{{"webhooks"}, {"webhooks"}, {"publications"}}};

  std::recursive_mutex books_;
  std::map<std::string, std::string> bodies_;  ///< Of each item that was acknowledged.
  std::set<std::string> completed_;
  std::set<std::string> unaudited_;
  std::vector<std::string> broken_;
};

}  // namespace headway::test
