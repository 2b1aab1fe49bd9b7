#pragma once

#include <memory>

namespace caf {
class actor_system;
class actor_system_config;
}  // namespace caf

namespace headway {

/// The threads that actors run on. It must outlive its engines, and waits for their actors to stop.
class scheduler {
public:
  explicit scheduler(unsigned threads);
  ~scheduler();
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;

  [[nodiscard]] caf::actor_system& system() const { return *system_; }

  /// A thread that has started an actor holds on to the system's logger, and the destructor waits for that.
  /// So unless it is the one to destroy this, it must let go.
  static void let_go();

private:
  std::unique_ptr<caf::actor_system_config> config_;
  std::unique_ptr<caf::actor_system> system_;
};

}  // namespace headway
