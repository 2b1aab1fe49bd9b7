#pragma once

#include <stop_token>

#include "http/engine/async_engine.hpp"

namespace headway::http {

/// One pass over the lineages, in bounded reads. It erases the names of the repositories that no key had in
/// this pass or the one before.
[[nodiscard]] task<result<void>> forget_unused_repositories(const async_engine& api, std::stop_token stop);

/// A pass every hour, until it is stopped.
[[nodiscard]] task<> keep_forgetting(const async_engine& api, std::stop_token stop);

}  // namespace headway::http
