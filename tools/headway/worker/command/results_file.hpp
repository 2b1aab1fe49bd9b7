// What a command tells its worker in a file.
#pragma once

#include <filesystem>
#include <string>

#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

struct batch_results {
  reports said;       ///< For each item of the job, its last line.
  std::string fault;  ///< What is wrong with the first bad line, if any. The good ones still count.
};

/// Reads `HEADWAY_RESULTS`, in which a command may report on single items, in JSON Lines:
/// `{"id": "12", "outcome": "retry", "error": "rate limited", "retry_in_ms": 60000}`.
[[nodiscard]] batch_results read_batch_results(const std::filesystem::path& path, const job& work);

/// The report of a command that has succeeded, with the result in `HEADWAY_PUBLISH_FILE` if there is one.
[[nodiscard]] report with_result_in(const std::filesystem::path& file, const std::string& lane);

}  // namespace headway::worker
