#pragma once

#include <optional>

#include "tools/headway/worker/process/process.hpp"

namespace headway::worker {

/// Ends a process group if we die without having done so. The kernel can only signal a child, and not what
/// that has started. So this is a shell, which waits for the end of a pipe that only we can write to.
class guardian {
public:
  /// The group gets SIGTERM at once, and SIGKILL after `grace`. Throws if there is no `/bin/sh`.
  explicit guardian(duration grace);

  void guard(const process& leader) const;

private:
  descriptor pipe_;  ///< Closed only after the shell has been killed.
  std::optional<process> shell_;
};

}  // namespace headway::worker
