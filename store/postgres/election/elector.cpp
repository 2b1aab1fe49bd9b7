#include "store/postgres/election/elector.hpp"

#include "store/base/log.hpp"

namespace headway::store::postgres {
namespace {

/// Counted from before the database was asked, and short enough for clocks that run at different rates.
constexpr duration certain_period = leader_period * 9 / 10;

}  // namespace

elector::elector(database at, member self, listener on_round)
    : database_{std::move(at)}, self_{std::move(self)}, on_round_{std::move(on_round)} {
  if (database_.is_up())
    make_round();
  else
    note_trouble(database_.name() + " takes no connections");
  thread_ = std::jthread{[this](const std::stop_token& stop) { keep_going(stop); }};
}

elector::~elector() {
  thread_ = {};
  if (held_) held_->end();
  if (!table_) return;
  try {
    table_->release();
    table_->leave();
  } catch (const failure& cause) {
    spdlog::warn("this node could not sign off, so any claim of its own must expire: {}", cause.what());
  }
}

std::shared_ptr<leadership> elector::win(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  wanted_ = hurry_ = true;
  changed_.notify_all();
  changed_.wait(lock, stop, [this] { return won_ != nullptr; });
  wanted_ = false;
  return std::exchange(won_, nullptr);
}

election_view elector::current() const {
  const std::scoped_lock lock{mutex_};
  return standing_;
}

void elector::keep_going(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      make_round();
    } catch (const failure& cause) {
      // Whatever broke this session has probably broken the writer's, and may have lost commits.
      if (held_) std::exchange(held_, nullptr)->end();
      table_.reset();
      note_trouble(cause.what());
    }
    const std::stop_callback on_end{held_ ? held_->ended() : std::stop_token{}, [this] {
                                      const std::scoped_lock lock{mutex_};
                                      hurry_ = true;
                                      changed_.notify_all();
                                    }};
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, stop, round_interval, [this] { return std::exchange(hurry_, false); });
  }
}

void elector::make_round() {
  if (!table_) table_.emplace(database_, self_);
  if (held_) {
    const auto asked_at = uptime();
    if (!held_->ended().stop_requested() && table_->renew(held_->epoch())) {
      held_->extend(asked_at + certain_period);
    } else {
      std::exchange(held_, nullptr)->end();
      table_->release();
    }
  }

  members seen = table_->attend();
  if (!current().trouble.empty()) spdlog::info("the database is back");
  const bool free = seen.active.expired || seen.active.holder == self_.id;
  publish({std::move(seen), std::chrono::steady_clock::now()});
  if (free && !held_) try_to_take();
}

void elector::try_to_take() {
  std::unique_lock lock{mutex_};
  if (!wanted_) return;
  lock.unlock();
  const auto asked_at = uptime();
  const auto epoch = table_->take();
  if (epoch) {
    held_ = std::make_shared<leadership>(*epoch, self_.id);
    held_->extend(asked_at + certain_period);
  }
  publish({table_->attend(), std::chrono::steady_clock::now()});
  if (!epoch) return;

  lock.lock();
  if (wanted_)
    won_ = held_;
  else
    held_->end();
  changed_.notify_all();
}

void elector::note_trouble(const std::string& cause) {
  election_view now = current();
  if (now.trouble != cause) spdlog::warn("the database is away; trying again: {}", cause);
  now.trouble = cause;
  publish(std::move(now));
}

void elector::publish(election_view now) {
  if (on_round_) on_round_(now);
  const std::scoped_lock lock{mutex_};
  standing_ = std::move(now);
}

}  // namespace headway::store::postgres
