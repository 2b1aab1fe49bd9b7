#include "tools/headway/cli/outlet.hpp"

#include <cerrno>
#include <climits>
#include <thread>

#include <poll.h>
#include <unistd.h>

namespace headway::cli {
namespace {

std::size_t cost_of(const std::string& bytes) {
  return bytes.size() + sizeof(std::string);
}

/// How many of the bytes are dealt with. A stream that has failed takes them all.
std::size_t write_some(int stream, std::string_view bytes) {
  const ssize_t written = ::write(stream, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
  if (written > 0) return static_cast<std::size_t>(written);
  if (written == 0 || (errno != EAGAIN && errno != EINTR)) return bytes.size();
  pollfd room{.fd = stream, .events = POLLOUT};
  ::poll(&room, 1, -1);
  return 0;
}

}  // namespace

// They are never destroyed, since their threads may be in a write when the program ends.
outlet& outlet::output() {
  static outlet& only = *new outlet{STDOUT_FILENO};
  return only;
}

outlet& outlet::errors() {
  static outlet& only = *new outlet{STDERR_FILENO};
  return only;
}

bool outlet::offer(std::string bytes) {
  if (bytes.empty()) return true;
  std::call_once(started_, [this] { std::thread{&outlet::write_all, this}.detach(); });
  {
    const std::scoped_lock lock{mutex_};
    if (size_ >= max_size) return false;
    if (backlog_.empty()) {
      moved_at_ = clock::now();
      emptied_ = {};
    }
    size_ += cost_of(backlog_.emplace_back(std::move(bytes)));
  }
  changed_.notify_all();
  return true;
}

bool outlet::is_busy() {
  const std::scoped_lock lock{mutex_};
  return size_ > busy_size && clock::now() < moved_at_ + stall;
}

std::stop_token outlet::emptied() {
  const std::scoped_lock lock{mutex_};
  return emptied_.get_token();
}

bool outlet::flush(duration limit) {
  std::unique_lock lock{mutex_};
  const clock::time_point before = moved_at_;
  return !changed_.wait_for(lock, limit, [&] { return backlog_.empty(); }) && moved_at_ != before;
}

void outlet::write_all() {
  for (std::unique_lock lock{mutex_};;) {
    changed_.wait(lock, [&] { return !backlog_.empty(); });
    for (std::string_view rest = backlog_.front(); !rest.empty(); moved_at_ = clock::now()) {
      lock.unlock();
      rest.remove_prefix(write_some(stream_, rest));
      lock.lock();
    }
    size_ -= cost_of(backlog_.front());
    backlog_.pop_front();
    if (!backlog_.empty()) continue;
    const std::stop_source emptied = emptied_;
    lock.unlock();
    changed_.notify_all();
    emptied.request_stop();
    lock.lock();
  }
}

}  // namespace headway::cli
