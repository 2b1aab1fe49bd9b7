#pragma once

#include "http/forges/forge_api.hpp"
#include "tools/headway/worker/job/event.hpp"
#include "tools/headway/worker/job/run_folder.hpp"
#include "tools/headway/worker/job/settings.hpp"
#include "tools/headway/worker/loop/masking.hpp"

namespace headway::worker {

/// Gets the commits of one source's items into their runs' folders. Whatever a payload says, it fetches only
/// from the host of the source's API.
class fetcher {
public:
  fetcher(const boost::asio::any_io_executor& executor, http::source from);

  const http::source& source() const { return from_; }

  /// See `run_folder::fill`. It adds the base to an event that lacks it, and its credential to the mask.
  [[nodiscard]] http::task<bool> fill(run_folder& folder, const git& tool, const job_settings& settings,
                                      job_event& event, secret_mask& mask) const;

private:
  http::task<git_remote> remote_of(std::string repository, std::stop_token stop, secret_mask& mask) const;
  http::task<std::string> base_of(job_event& event, std::stop_token stop) const;

  http::source from_;
  std::unique_ptr<http::forge_api> forge_;
};

}  // namespace headway::worker
