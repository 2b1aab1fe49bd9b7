#include "tools/headway/worker/command/command_stream.hpp"

#include <array>
#include <climits>

#include <boost/algorithm/string/trim.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "http/base/pause.hpp"
#include "store/base/log.hpp"
#include "tools/headway/worker/process/stdio.hpp"

namespace headway::worker {
namespace {

/// A pipe's capacity, so that one read takes all there is, and a flood cannot hold up the heartbeats.
constexpr std::size_t pipe_capacity = std::size_t{64} << 10U;
/// Once a command has printed that much, its small writes are left to gather for this long.
constexpr duration gathering{50};
constexpr duration wait_for_reader{10};

}  // namespace

command_stream::command_stream(const boost::asio::any_io_executor& executor, run_output& kept, int ours,
                               std::string log_label)
    : pipe_{executor}, kept_{kept}, ours_{ours}, log_label_{std::move(log_label)} {
  std::array ends{-1, -1};
  const bool made = pipe2(ends.data(), O_CLOEXEC) == 0;
  write_end_ = opened(made ? ends[1] : -1, "cannot make a pipe");
  pipe_.assign(ends[0]);
  pipe_.non_blocking(true);
}

http::task<> command_stream::pump(std::stop_token give_up) {
  namespace asio = boost::asio;
  const auto chunk = std::make_unique_for_overwrite<std::array<char, pipe_capacity>>();
  std::size_t total = 0;
  for (bool last = false; !last;) {
    boost::system::error_code error;
    last = finished_.stop_requested();
    std::size_t count = 0;
    if (last)
      count = pipe_.read_some(asio::buffer(*chunk), error);
    else
      count = co_await pipe_.async_read_some(asio::buffer(*chunk),
                                             asio::redirect_error(asio::use_awaitable, error));
    if (error && error != asio::error::operation_aborted) break;

    const std::string_view bytes{chunk->data(), count};
    kept_.add(bytes);
    tail_ += bytes.substr(count - std::min(count, max_tail));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), max_tail));
    if (log_label_.empty())
      co_await pass_on(bytes, give_up);
    else
      log_lines(bytes);
    total += count;
    if (total > pipe_capacity && count < pipe_capacity / 4)
      co_await pause_until(from_now(gathering), finished_.get_token());
  }
  log_lines("\n");
}

void command_stream::finish() {
  finished_.request_stop();
  pipe_.cancel();
}

/// Our stream is shared with others, so it stays blocking, and gets only what it has room for.
http::task<> command_stream::pass_on(std::string_view bytes, std::stop_token give_up) {
  while (!bytes.empty()) {
    if (pollfd out{.fd = ours_, .events = POLLOUT}; ::poll(&out, 1, 0) == 0) {
      if (give_up.stop_requested()) co_return;
      co_await pause_until(from_now(wait_for_reader), give_up);
      continue;
    }
    const auto written = ::write(ours_, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
    if (written <= 0) co_return;
    bytes.remove_prefix(written);
  }
}

void command_stream::log_lines(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte != '\n') line_ += byte;
    if (!line_.empty() && (byte == '\n' || line_.size() == max_line))
      spdlog::info("{}: {}", log_label_, std::exchange(line_, {}));
  }
}

std::string command_stream::tail() const {
  return boost::trim_copy(without_colours(tail_));
}

}  // namespace headway::worker
