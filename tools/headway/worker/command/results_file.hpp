// What a command tells its worker in a file.
#pragma once

#include <string>

#include "tools/headway/worker/command/execution.hpp"

namespace headway::worker {

inline constexpr std::size_t max_results_size = std::size_t{4} << 20U;
/// The server's `max_body` decides below this.
inline constexpr std::size_t max_result_size = std::size_t{128} << 20U;

struct batch_results {
  reports said;       ///< For each item of the assignment, its last line.
  std::string fault;  ///< What is wrong with the first bad line, if any. The good ones still count.
};

/// Reads `HEADWAY_RESULTS`, in which a command may report on single items, in JSON Lines:
/// `{"id": "12", "outcome": "retry", "error": "rate limited", "retry_in_ms": 60000}`.
[[nodiscard]] batch_results read_batch_results(const written_file& file, const secret_mask& mask,
                                               const assignment& work);

/// Adds the result in `HEADWAY_PUBLISH_FILE`, if there is one. One that cannot be sent fails the item.
void add_result(report& said, const written_file& file, const secret_mask& mask, const std::string& lane);

}  // namespace headway::worker
