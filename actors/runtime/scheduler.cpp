#include "actors/runtime/scheduler.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/coordinator.hpp>

#include "actors/runtime/arrivals_first.hpp"

namespace headway {

scheduler::scheduler(unsigned threads) : config_{std::make_unique<caf::actor_system_config>()} {
  config_->load<caf::scheduler::coordinator<actors::arrivals_first>>();
  config_->set("scheduler.max-threads", threads);
  // A busy actor lets the others have a turn after this many messages.
  config_->set("scheduler.max-throughput", 256);
  system_ = std::make_unique<caf::actor_system>(*config_);
}

scheduler::~scheduler() = default;

}  // namespace headway
