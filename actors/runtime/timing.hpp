// Deadlines. They are on the scheduler's steady clock, so that setting the system's clock moves none.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include <caf/actor_clock.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/protocol.hpp"

namespace headway::actors {

using steady_time = caf::actor_clock::time_point;

/// How long the actors wait before they try again what has failed.
inline constexpr duration trouble_backoff = std::chrono::seconds{1};

[[nodiscard]] inline duration span_between(steady_time from, steady_time to) {
  return std::max(duration::zero(), std::chrono::floor<duration>(to - from));
}

/// Has an actor sent a `tick` by a time. CAF cannot cancel a delayed message, so a later time than
/// the one that is set sends nothing: the actor sets its alarm again with each tick.
class alarm {
public:
  void set(auto* self, steady_time at) {
    const steady_time now = self->clock().now();
    if (set_for_ && *set_for_ > now && *set_for_ <= at) return;
    set_for_ = at;
    self->scheduled_send(self, at, msg::tick{});
  }

private:
  std::optional<steady_time> set_for_;
};

/// A request's wait. Giving it up sends the waiting actor a message.
class long_poll {
public:
  long_poll(const auto& waiter, const auto& on_giving_up, steady_time now, const wait_limit& wait)
      : until_{now + wait.limit}, given_up_{wait.give_up.get_token()} {
    if (wait.limit > duration::zero() && given_up_.stop_possible())
      on_give_up_ = std::make_unique<callback>(
          given_up_, [waiter, on_giving_up] { caf::anon_send(waiter, on_giving_up); });
  }

  [[nodiscard]] steady_time until() const { return until_; }
  [[nodiscard]] bool given_up() const { return given_up_.stop_requested(); }
  [[nodiscard]] bool over(steady_time now) const { return now >= until_ || given_up(); }

private:
  using callback = std::stop_callback<std::function<void()>>;

  steady_time until_;
  std::stop_token given_up_;
  std::unique_ptr<callback> on_give_up_;
};

/// Keeps an actor's own vitals. Being inspected is not counted.
class activity {
public:
  explicit activity(caf::scheduled_actor* self) : self_{self}, last_{self->clock().now()} {}

  void count() {
    ++handled_;
    last_ = self_->clock().now();
  }

  [[nodiscard]] vitals read() const {
    self_->mailbox().fetch_more();
    return {.mailbox = self_->mailbox().size(),
            .handled = handled_,
            .idle = span_between(last_, self_->clock().now())};
  }

private:
  caf::scheduled_actor* self_;
  std::uint64_t handled_ = 0;
  steady_time last_;
};

}  // namespace headway::actors
