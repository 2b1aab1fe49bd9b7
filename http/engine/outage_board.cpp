#include "http/engine/outage_board.hpp"

#include <utility>

namespace headway::http {

void outage_board::note(const lane_name& lane, std::string cause, time_point now, duration next_try_in) {
  const std::scoped_lock lock{mutex_};
  rules::outage& away = entries_.try_emplace(lane, rules::outage{.since = now}).first->second.away;
  away.cause = std::move(cause);
  troubles_.erase(lane);
  away.next_try = now + next_try_in;
}

void outage_board::end(const lane_name& lane) {
  const std::scoped_lock lock{mutex_};
  entries_.erase(lane);
}

std::optional<rules::outage> outage_board::find(const lane_name& lane) const {
  const std::scoped_lock lock{mutex_};
  const auto found = entries_.find(lane);
  return found == entries_.end() ? std::nullopt : std::optional{found->second.away};
}

void outage_board::note_trouble(const lane_name& lane, std::string cause, time_point now) {
  const std::scoped_lock lock{mutex_};
  if (cause.empty())
    troubles_.erase(lane);
  else
    troubles_.try_emplace(lane, trouble{.since = now}).first->second.cause = std::move(cause);
}

void outage_board::set_trouble(const lane_name& lane, std::optional<trouble> now) {
  const std::scoped_lock lock{mutex_};
  if (now)
    troubles_[lane] = std::move(*now);
  else
    troubles_.erase(lane);
}

std::optional<outage_board::trouble> outage_board::trouble_in(const lane_name& lane) const {
  const std::scoped_lock lock{mutex_};
  const auto found = troubles_.find(lane);
  return found == troubles_.end() ? std::nullopt : std::optional{found->second};
}

void outage_board::hurry(const lane_name& lane) {
  const std::scoped_lock lock{mutex_};
  if (const auto found = entries_.find(lane); found != entries_.end()) found->second.hurried = true;
}

bool outage_board::take_hurry(const lane_name& lane) {
  const std::scoped_lock lock{mutex_};
  const auto found = entries_.find(lane);
  return found != entries_.end() && std::exchange(found->second.hurried, false);
}

}  // namespace headway::http
