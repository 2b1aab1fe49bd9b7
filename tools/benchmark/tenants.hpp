#pragma once

#include <cstdint>

#include <boost/json/object.hpp>

namespace headway::benchmark {

/// A seeded day on which one tenant floods a lane and 50 do not, through the real rules and turns on a
/// simulated clock. It gives the quiet tenants' wait with and without groups, and the arrivals for a peer.
[[nodiscard]] boost::json::object replay_tenants(std::uint64_t seed);

}  // namespace headway::benchmark
