#pragma once

#include <stop_token>
#include <string>

#include <boost/asio/posix/stream_descriptor.hpp>

#include "http/base/task.hpp"
#include "store/base/descriptor.hpp"
#include "tools/headway/worker/loop/run_output.hpp"

namespace headway::worker {

/// A command's standard output or error: added to the run's output, passed on, and its end kept.
class command_stream {
public:
  static constexpr std::size_t max_tail = 2000;
  static constexpr std::size_t max_line = 4096;

  /// With a label, each line is logged behind it. Without, the bytes go to our own stream of that number, and
  /// the command waits if that does.
  command_stream(const boost::asio::any_io_executor& executor, run_output& kept, int ours,
                 std::string log_label = {});

  /// The end to give to the command.
  [[nodiscard]] descriptor take_write_end() { return std::move(write_end_); }

  /// Reads until `finish`, and then what is left, without waiting for whoever may still hold the other end.
  /// After `give_up` it no longer waits for our own stream.
  [[nodiscard]] http::task<> pump(std::stop_token give_up);
  void finish();

  [[nodiscard]] std::string tail() const;

private:
  http::task<> pass_on(std::string_view bytes, std::stop_token give_up);
  void log_lines(std::string_view bytes);

  boost::asio::posix::stream_descriptor pipe_;
  descriptor write_end_;
  run_output& kept_;
  int ours_;
  std::string log_label_;
  std::stop_source finished_;
  std::string line_;
  std::string tail_;
};

}  // namespace headway::worker
