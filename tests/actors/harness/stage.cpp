#include "tests/actors/harness/stage.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include "store/base/log.hpp"

namespace headway::test {
namespace {

constexpr time_point curtain_up = std::chrono::sys_days{std::chrono::year{2030} / 1 / 1};

/// Actors that are still busy after this many messages in no time at all will never be done.
constexpr std::size_t max_messages_per_run = 200'000;

struct testing_config : caf::actor_system_config {
  testing_config() { set("scheduler.policy", caf::atom("testing")); }
};

}  // namespace

struct stage::actors {
  testing_config config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  caf::actor_clock::time_point began = scheduler.clock().now();
  caf::actor_id writer = 0;  ///< An engine starts it first, and the readers next.
};

stage::stage(store::backend& disk, engine_options options)
    : options{std::move(options)}, disk_{disk}, actors_{std::make_unique<actors>()} {
  spdlog::set_level(spdlog::level::critical);
  this->options.clock = [this] { return now(); };
  this->options.new_token = [this] { return lease_token{"lease-" + std::to_string(++tokens_)}; };
  this->options.jitter_seed = this->options.jitter_seed.value_or(1);
  this->options.own_threads = false;
  start();
}

stage::~stage() {
  if (engine_) crash();
}

void stage::crash() {
  connection_->sever();
  engine_.reset();
  held_.reset();
  actors_->scheduler.run();
}

void stage::start() {
  store_faults later = std::exchange(faults, {});
  connection_ = std::make_shared<faulty_store>(disk_, faults);
  actors_->writer = actors_->system.latest_actor_id() + 1;
  engine_.emplace(actors_->system, connection_, options);
  run();
  faults = std::move(later);
}

std::size_t stage::runnable() const {
  return actors_->scheduler.jobs.size();
}

void stage::step(std::size_t which) {
  auto& jobs = actors_->scheduler.jobs;
  const auto chosen = jobs.begin() + static_cast<std::ptrdiff_t>(which);
  std::rotate(jobs.begin(), chosen, chosen + 1);
  actors_->scheduler.run_once();
}

void stage::run() {
  const auto is_free = [&](caf::resumable* job) {
    return !held_ ||
           dynamic_cast<caf::abstract_actor&>(*job).id() != actors_->writer + std::to_underlying(*held_);
  };
  const auto& jobs = actors_->scheduler.jobs;
  for (std::size_t handled = 0; handled < max_messages_per_run; ++handled) {
    const auto next = std::ranges::find_if(jobs, is_free);
    if (next == jobs.end()) return;
    step(next - jobs.begin());
  }
  throw std::runtime_error{"the actors never come to rest"};
}

void stage::pass(duration span) {
  auto& clock = actors_->scheduler.clock();
  const auto end = clock.now() + span;
  for (run(); clock.now() < end; run()) {
    const auto next = clock.has_pending_timeout() ? std::min(clock.schedule().begin()->first, end) : end;
    clock.advance_time(std::max(next, clock.now()) - clock.now());
  }
  // A timer that was set for the present moment has not gone off yet.
  for (int round = 0; round < 8 && clock.advance_time({}) > 0; ++round) run();
}

void stage::stall(duration span) {
  actors_->scheduler.clock().advance_time(span);
}

duration stage::elapsed() const {
  return std::chrono::floor<duration>(actors_->scheduler.clock().now() - actors_->began);
}

time_point stage::now() const {
  return curtain_up + elapsed() + offset_;
}

}  // namespace headway::test
