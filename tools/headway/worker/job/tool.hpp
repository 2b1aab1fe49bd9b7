// The programs that make a run ready, and clear it away. All of this blocks its thread.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "tools/headway/worker/process/process.hpp"

namespace headway::worker {

struct tool_result {
  int status = 0;
  std::string output;
  std::string errors;

  /// The end of its errors, fit for a message.
  [[nodiscard]] std::string complaint() const;
};

/// Runs a program to its end, or ends it at the stop. Throws `std::runtime_error` if it cannot start.
[[nodiscard]] tool_result run_tool(std::vector<std::string> argv, environment variables = {},
                                   const std::stop_token& stop = {});

}  // namespace headway::worker
