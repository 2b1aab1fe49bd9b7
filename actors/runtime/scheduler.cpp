#include "actors/runtime/scheduler.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/logger.hpp>

namespace headway {

scheduler::scheduler(unsigned threads) : config_{std::make_unique<caf::actor_system_config>()} {
  // CAF's default steals work by polling, which burns a quarter of a core on a quiet server.
  config_->set("scheduler.policy", caf::atom("sharing"));
  config_->set("scheduler.max-threads", threads);
  // A busy actor lets the others have a turn after this many messages.
  config_->set("scheduler.max-throughput", 256);
  system_ = std::make_unique<caf::actor_system>(*config_);
}

scheduler::~scheduler() = default;

void scheduler::let_go() {
  caf::logger::set_current_actor_system(nullptr);
}

}  // namespace headway
