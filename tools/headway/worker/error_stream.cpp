#include "tools/headway/worker/error_stream.hpp"

#include <array>
#include <cstdio>

#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

namespace headway::worker {
namespace {

/// A pipe's capacity, so that one read takes all there is, and a flood cannot hold up the heartbeats.
constexpr std::size_t pipe_capacity = std::size_t{64} << 10U;

/// Tools colour their errors even into a pipe, and the consoles would spell each escape out.
std::string without_colours(std::string text) {
  for (std::size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos;) {
    const std::size_t end = text.find_first_not_of("0123456789;", at + 2);
    if (end != std::string::npos && text[end] == 'm')
      text.erase(at, end + 1 - at);
    else
      ++at;
  }
  return text;
}

}  // namespace

error_stream::error_stream(const boost::asio::any_io_executor& executor, std::string log_label)
    : pipe_{executor}, log_label_{std::move(log_label)} {}

descriptor error_stream::open() {
  std::array ends{-1, -1};
  const bool made = pipe2(ends.data(), O_CLOEXEC) == 0;
  descriptor write_end = opened(made ? ends[1] : -1, "cannot make a pipe");
  pipe_.assign(ends[0]);
  pipe_.non_blocking(true);
  read_when_ready();
  return write_end;
}

void error_stream::read_when_ready() {
  pipe_.async_wait(boost::asio::posix::descriptor_base::wait_read,
                   [self = shared_from_this()](boost::system::error_code closed) {
                     if (!closed && self->read_available()) self->read_when_ready();
                   });
}

bool error_stream::read_available() {
  std::array<char, pipe_capacity> chunk;
  boost::system::error_code error;
  const std::size_t count = pipe_.read_some(boost::asio::buffer(chunk), error);
  take({chunk.data(), count});
  return !error || error == boost::asio::error::would_block;
}

void error_stream::take(std::string_view bytes) {
  tail_ += bytes;
  if (tail_.size() > max_tail) tail_.erase(0, tail_.size() - max_tail);
  if (log_label_.empty()) {
    std::fwrite(bytes.data(), 1, bytes.size(), stderr);
    return;
  }
  for (const char byte : bytes) {
    if (byte != '\n') line_ += byte;
    if (byte == '\n' || line_.size() == max_line) log_line();
  }
}

void error_stream::log_line() {
  if (!line_.empty()) spdlog::info("{}: {}", log_label_, line_);
  line_.clear();
}

std::string error_stream::close() {
  read_available();
  pipe_.close();
  log_line();
  return boost::trim_copy(without_colours(tail_));
}

}  // namespace headway::worker
