#pragma once

#include <cstdint>

#include <boost/json/object.hpp>

namespace headway::benchmark {

/// Replays a working day of bursty pushes against slow workers, on a simulated clock: once through the
/// real rules, and once through a first-in first-out queue that also runs one push of a pull request at
/// a time. Gives, for each, the runs made and the wait from a burst's last push to its result.
[[nodiscard]] boost::json::object replay_day(std::uint64_t seed);

}  // namespace headway::benchmark
