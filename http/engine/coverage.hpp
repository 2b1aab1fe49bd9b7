#pragma once

#include <string>

#include "actors/rules/coalescing/covering.hpp"
#include "http/engine/async_engine.hpp"

namespace headway::http {

/// Answers from the store, so that asking about every open pull request starts no actor.
[[nodiscard]] task<result<rules::head_coverage>> coverage_of(const async_engine& api, const lane_policy& lane,
                                                             lineage_key key, std::string head);

}  // namespace headway::http
