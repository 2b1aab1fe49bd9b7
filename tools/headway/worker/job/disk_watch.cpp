#include "tools/headway/worker/job/disk_watch.hpp"

#include <algorithm>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>

#include "http/base/pause.hpp"

namespace headway::worker {
namespace {

constexpr std::uintmax_t ample_space = std::uintmax_t{1} << 30U;
constexpr duration disk_watch_interval{100};

/// If that cannot be told, there is no end to it.
std::uintmax_t free_space_in(const std::filesystem::path& folder) {
  std::error_code unknown;
  return space(folder, unknown).available;
}

http::task<> watch_disk(std::filesystem::path folder, std::uintmax_t least, std::stop_source nearly_full,
                        std::stop_token ended) {
  while (free_space_in(folder) >= least) {
    co_await pause_until(from_now(disk_watch_interval), ended);
    if (ended.stop_requested()) co_return;
  }
  nearly_full.request_stop();
}

}  // namespace

disk_watch::disk_watch(const boost::asio::any_io_executor& executor, const std::filesystem::path& folder) {
  const std::uintmax_t least = std::min(ample_space, free_space_in(folder) / 2);
  co_spawn(executor, watch_disk(folder, least, nearly_full_, ended_.get_token()), boost::asio::detached);
}

}  // namespace headway::worker
