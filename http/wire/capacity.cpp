#include "http/wire/capacity.hpp"

#include <algorithm>
#include <utility>

#include <sys/resource.h>

#include "store/base/log.hpp"

namespace headway::http {
namespace {

/// For the store, the workers' pipes, outgoing calls, and connections that are closing.
constexpr rlim_t spare_files = 256;

std::size_t connections_allowed(std::size_t wanted) {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= wanted + spare_files) return wanted;
  const rlimit raised{std::min(wanted + spare_files, files.rlim_max), files.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
  const std::size_t allowed = files.rlim_cur - std::min(spare_files, files.rlim_cur / 2);
  if (allowed < wanted)
    spdlog::warn("only {} files may be open, so max_connections is {} instead of {}; raise ulimit -n",
                 files.rlim_cur, allowed, wanted);
  return std::min(allowed, wanted);
}

}  // namespace

capacity::capacity(capacity_limits limits) {
  set_limits(limits);
}

void capacity::set_limits(capacity_limits limits) {
  max_connections_ = connections_allowed(limits.max_connections);
  max_buffered_ = limits.max_buffered;
}

void capacity::move(std::list<occupant>::iterator who, std::list<occupant>& to) {
  to.splice(to.end(), *who->list, who);
  who->list = &to;
}

bool capacity::fits(const occupant& who, std::size_t bytes) const {
  const std::size_t all = max_buffered_;
  return buffered_ - who.bytes + bytes <= (bytes <= small_body ? all : all - all / 8);
}

void capacity::charge(occupant& who, std::size_t bytes) {
  buffered_ = buffered_ - std::exchange(who.bytes, bytes) + bytes;
}

void capacity::evict(std::list<occupant>::iterator who) {
  charge(*who, 0);
  move(who, evicted_);
  who->evict();
}

capacity::seat::~seat() {
  if (!taken_) return;
  const std::scoped_lock lock{room_.mutex_};
  room_.charge(*occupant_, 0);
  occupant_->list->erase(occupant_);
}

bool capacity::seat::take(std::function<void()> evict, clock::time_point now) {
  const std::scoped_lock lock{room_.mutex_};
  auto& waiting = room_.waiting_;
  if (waiting.size() + room_.protected_.size() >= room_.max_connections_) {
    if (waiting.empty()) return false;
    room_.evict(waiting.begin());
  }
  occupant_ = waiting.insert(waiting.end(), {std::move(evict), &waiting, now});
  taken_ = true;
  return true;
}

bool capacity::seat::hold(std::size_t bytes, clock::time_point now) {
  const std::scoped_lock lock{room_.mutex_};
  if (occupant_->list == &room_.evicted_) return false;
  const auto fits = [&] { return room_.fits(*occupant_, bytes); };

  for (auto next = room_.waiting_.begin(); !fits() && next != room_.waiting_.end();) {
    const auto other = next++;
    const bool gives_way = (other->bytes > bytes && !other->promised) || now - other->since >= patience;
    if (other != occupant_ && other->bytes > 0 && gives_way) room_.evict(other);
  }
  if (!fits()) return false;
  room_.charge(*occupant_, bytes);
  return true;
}

bool capacity::seat::promise(std::size_t bytes) {
  const std::scoped_lock lock{room_.mutex_};
  // An item that was stored under higher limits must still get out.
  bytes = std::min(bytes, room_.max_buffered_ / 2);
  if (bytes > occupant_->bytes && !room_.fits(*occupant_, bytes)) return false;
  room_.charge(*occupant_, bytes);
  occupant_->promised = true;
  return true;
}

void capacity::seat::wait_for_peer(std::size_t bytes, clock::time_point now) {
  const std::scoped_lock lock{room_.mutex_};
  if (occupant_->list == &room_.evicted_) return;
  room_.charge(*occupant_, bytes);
  occupant_->since = now;
  occupant_->promised = occupant_->promised && bytes > 0;
  move(occupant_, room_.waiting_);
}

bool capacity::seat::protect() {
  const std::scoped_lock lock{room_.mutex_};
  if (occupant_->list == &room_.evicted_) return false;
  move(occupant_, room_.protected_);
  return true;
}

}  // namespace headway::http
