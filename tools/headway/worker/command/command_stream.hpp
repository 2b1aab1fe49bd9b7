#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include <boost/asio/posix/stream_descriptor.hpp>

#include "http/base/task.hpp"
#include "store/base/descriptor.hpp"
#include "tools/headway/cli/outlet.hpp"
#include "tools/headway/worker/loop/masking.hpp"
#include "tools/headway/worker/loop/run_output.hpp"

namespace headway::worker {

using output_sink = std::function<void(std::string_view masked)>;

/// A command's standard output or error. It is masked once, and then added to the run's output, passed on or
/// logged, and its end kept.
class command_stream {
public:
  static constexpr std::size_t max_tail = 2000;
  static constexpr std::size_t max_line = 4096;

  /// With a label, each line is logged behind it, and `ours` is where the log goes. A sink takes the place of
  /// both.
  command_stream(const boost::asio::any_io_executor& executor, const secret_mask& mask, run_output& kept,
                 cli::outlet& ours, output_sink sink, std::string log_label = {});

  int read_end() { return pipe_.native_handle(); }
  [[nodiscard]] descriptor take_write_end() { return std::move(write_end_); }

  /// Reads until `finish`, and then what is left, without waiting for whoever may still hold the other end.
  /// Until `hurry`, it reads no faster than our own stream is read, unless that has stalled.
  [[nodiscard]] http::task<> pump(std::stop_token hurry);
  void finish();

  [[nodiscard]] std::string tail() const;

private:
  void take(std::string_view bytes, bool last);
  void log_lines(std::string_view bytes);

  boost::asio::posix::stream_descriptor pipe_;
  descriptor write_end_;
  masked_stream masked_;
  run_output& kept_;
  cli::outlet& ours_;
  output_sink sink_;
  std::string log_label_;
  std::stop_source finished_;
  std::string line_;
  std::string tail_;
  std::size_t dropped_ = 0;
};

}  // namespace headway::worker
