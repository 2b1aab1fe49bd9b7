#include "tools/headway/worker/command/command_stream.hpp"

#include <array>

#include <boost/algorithm/string/trim.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fcntl.h>
#include <unistd.h>

#include "http/base/pause.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "tools/headway/worker/process/stdio.hpp"

namespace headway::worker {
namespace {

/// A pipe's capacity, so that one read takes all there is, and a flood cannot hold up the heartbeats.
constexpr std::size_t pipe_capacity = std::size_t{64} << 10U;
/// Once a command has printed that much, its small writes are left to gather for this long.
constexpr duration gathering{50};
constexpr duration wait_for_reader{10};
/// So that a run's output comes before the log's line about it, unless the reader is slow.
constexpr duration last_write{20};

}  // namespace

command_stream::command_stream(const boost::asio::any_io_executor& executor, const secret_mask& mask,
                               run_output& kept, cli::outlet& ours, output_sink sink, std::string log_label)
    : pipe_{executor},
      masked_{mask},
      kept_{kept},
      ours_{ours},
      sink_{std::move(sink)},
      log_label_{std::move(log_label)} {
  std::array ends{-1, -1};
  const bool made = pipe2(ends.data(), O_CLOEXEC) == 0;
  write_end_ = opened(made ? ends[1] : -1, "cannot make a pipe");
  pipe_.assign(ends[0]);
  pipe_.non_blocking(true);
}

http::task<> command_stream::pump(std::stop_token hurry) {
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

    take({chunk->data(), count}, false);
    while (!sink_ && ours_.is_busy() && !hurry.stop_requested() && !finished_.stop_requested())
      co_await pause_until(from_now(wait_for_reader), hurry, finished_.get_token());
    total += count;
    if (total > pipe_capacity && count < pipe_capacity / 4)
      co_await pause_until(from_now(gathering), finished_.get_token());
  }
  take({}, true);
  if (dropped_ > 0)
    spdlog::warn("{} of a command's output was not passed on, since nobody read it", format_size(dropped_));
  if (total > 0 && !sink_) co_await pause_until(from_now(last_write), ours_.emptied());
}

void command_stream::finish() {
  finished_.request_stop();
  pipe_.cancel();
}

void command_stream::take(std::string_view bytes, bool last) {
  const std::string text = masked_.pass(bytes, last);
  kept_.add(text);
  tail_.append(text, text.size() - std::min(text.size(), max_tail));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), max_tail));
  if (sink_)
    sink_(text);
  else if (!log_label_.empty())
    log_lines(last ? text + '\n' : text);
  else if (!ours_.offer(text))
    dropped_ += text.size();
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
