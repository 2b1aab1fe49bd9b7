#pragma once

#include <memory>

#include <boost/asio/any_io_executor.hpp>

#include "http/forges/source.hpp"
#include "tools/headway/worker/job/settings.hpp"
#include "tools/headway/worker/loop/runner.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

/// What a job's runner needs from the program around it.
struct job_host {
  std::vector<http::source> sources;
  own_secrets secrets;
  std::filesystem::path data;                    ///< Mirrors and runs are kept in it.
  std::vector<std::filesystem::path> own_files;  ///< Which no run is to see, beside `data`.
};

/// Throws `std::runtime_error`, with a message for the user, if the job could not run on this machine.
void check_machine_for(const job_settings& settings, const job_host& host);

/// Checks out each item's commit and runs the job's command there. It throws like `check_machine_for`.
[[nodiscard]] std::unique_ptr<runner> make_job_runner(const boost::asio::any_io_executor& executor,
                                                      job_settings settings, const job_host& host);

}  // namespace headway::worker
