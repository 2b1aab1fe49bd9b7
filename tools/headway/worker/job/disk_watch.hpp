#pragma once

#include <filesystem>
#include <stop_token>

#include <boost/asio/any_io_executor.hpp>

namespace headway::worker {

/// Keeps a run from filling the disk, which the store may be on too. The executor must be a strand.
class disk_watch {
public:
  disk_watch(const boost::asio::any_io_executor& executor, const std::filesystem::path& folder);
  ~disk_watch() { ended_.request_stop(); }
  disk_watch(const disk_watch&) = delete;
  disk_watch& operator=(const disk_watch&) = delete;

  /// Is stopped once less than 1 GiB is free, and less than half of what was at first.
  [[nodiscard]] std::stop_token nearly_full() const { return nearly_full_.get_token(); }

private:
  std::stop_source nearly_full_;
  std::stop_source ended_;
};

}  // namespace headway::worker
