// One run of a command, from its start until nothing of it is left.
#pragma once

#include <string>

#include "tools/headway/worker/loop/runner.hpp"
#include "tools/headway/worker/process/process.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

struct invocation {
  std::string input;
  environment variables;
  std::string log_label;  ///< See `command_stream`.
};

enum class interruption { none, timeout, job };

struct execution {
  ending end;
  interruption cause = interruption::none;
  std::string error_tail;
};

/// Runs the command until it ends, times out, or the job is cancelled or stopping. Then whatever is still
/// in its process group gets SIGTERM, and after the grace SIGKILL, so that no part of one run overlaps
/// the next run of its lineage. Throws if it cannot be started.
[[nodiscard]] task<execution> execute(const command_settings& settings, const job& work, invocation call);

}  // namespace headway::worker
