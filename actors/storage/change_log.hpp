#pragma once

#include "store/model/change.hpp"

namespace headway::actors {

/// Logs work that ends without a result, and at `debug` each claim, completion and supersede too.
void log_change(const store::lineage_change& committed);

}  // namespace headway::actors
