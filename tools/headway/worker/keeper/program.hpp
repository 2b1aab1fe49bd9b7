#pragma once

#include "tools/headway/worker/keeper/protocol.hpp"

namespace headway::worker {

/// All that the program does as a keeper. Returns its exit status, once the worker has gone.
int keep_runs();

}  // namespace headway::worker
