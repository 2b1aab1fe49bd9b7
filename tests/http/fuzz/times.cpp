#include "store/base/ensure.hpp"
#include "store/base/time.hpp"
#include "tests/http/fuzz/targets.hpp"

namespace headway::fuzz {

void times(std::string_view input) {
  if (const auto time = parse_time(input)) {
    ensure(time->nanos >= 0 && time->nanos < 1'000'000'000, "a fraction is less than a second");
    ensure(parse_time(format_time(*time)) == time, "a time that is shown reads back the same");
    const auto shown = parse_time(format_time(to_time_point(*time)));
    ensure(shown == timestamp{time->seconds, time->nanos / 1'000'000 * 1'000'000},
           "a time point shows the same millisecond");
  }
  if (const auto span = parse_duration(input)) {
    ensure(*span >= duration::zero() && *span <= std::chrono::years{100}, "a duration is within its limits");
    const std::string shown = format_duration(*span);
    const auto largest_unit = parse_duration(shown.substr(0, shown.find(' ')));
    ensure(largest_unit <= span && largest_unit >= *span / 2, "a duration is shown rounded down");
  }
}

}  // namespace headway::fuzz
