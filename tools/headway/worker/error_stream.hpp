#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <boost/asio/posix/stream_descriptor.hpp>

#include "tools/headway/worker/process.hpp"

namespace headway::worker {

/// A command's standard error: passed on as it comes, and its end kept for the item's `error`.
class error_stream : public std::enable_shared_from_this<error_stream> {
public:
  static constexpr std::size_t max_tail = 2000;
  static constexpr std::size_t max_line = 4096;

  /// With a label, each line is logged behind it. Without, the bytes go to our standard error.
  error_stream(const boost::asio::any_io_executor& executor, std::string log_label);

  /// Starts reading, and returns the end to give to the command. Call it once.
  [[nodiscard]] descriptor open();

  /// Reads what is left, without waiting for whoever may still hold the other end. Returns the tail.
  std::string close();

private:
  void read_when_ready();
  /// False at the end of the stream.
  bool read_available();
  void take(std::string_view bytes);
  void log_line();

  boost::asio::posix::stream_descriptor pipe_;
  std::string log_label_;
  std::string line_;
  std::string tail_;
};

}  // namespace headway::worker
