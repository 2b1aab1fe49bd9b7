#pragma once

#include "http/api/service.hpp"
#include "http/hooks/source.hpp"

namespace headway::http::github {

/// Runs a source's head reconciler, at once and then after every `interval`, until the service ends its
/// waits. Spawn it on a strand, for each source that has one.
[[nodiscard]] task<> reconcile_heads(const service& queue, source from);

}  // namespace headway::http::github
