#include "store/base/time.hpp"

#include <algorithm>
#include <array>

#include <absl/time/time.h>
#include <fmt/core.h>

namespace headway {
namespace {

namespace chrono = std::chrono;

struct time_unit {
  std::string_view suffix;
  duration length;
};

constexpr std::array<time_unit, 5> time_units{{{"d", chrono::days{1}},
                                               {"h", chrono::hours{1}},
                                               {"m", chrono::minutes{1}},
                                               {"s", chrono::seconds{1}},
                                               {"ms", duration{1}}}};

std::optional<absl::Duration> read_span(const std::string& text) {
  absl::Duration span;
  const bool unsigned_span = !text.starts_with('-') && !text.starts_with('+');
  return unsigned_span && absl::ParseDuration(text, &span) ? std::optional{span} : std::nullopt;
}

std::string in_utc(absl::Time time, int fraction_digits) {
  return absl::FormatTime(fmt::format("%E4Y-%m-%dT%H:%M:%E{}SZ", fraction_digits), time, absl::UTCTimeZone());
}

}  // namespace

time_point wall_time() {
  return chrono::floor<chrono::microseconds>(chrono::system_clock::now());
}

time_point to_time_point(timestamp time) {
  return time_point{chrono::seconds{time.seconds} + chrono::microseconds{time.nanos / 1000}};
}

std::optional<timestamp> parse_time(std::string_view text) {
  for (const char* spelling : {"%E4Y-%m-%d%ET%H:%M:%E*S %Ez", "%E4Y-%m-%d %H:%M:%E*S %Ez",
                               "%E4Y-%m-%d %H:%M:%E*S UTC", "%E4Y-%m-%d%ET%H:%M:%E*S UTC"}) {
    absl::Time time;
    if (text.contains('\0') || !absl::ParseTime(spelling, {text.data(), text.size()}, &time, nullptr))
      continue;
    // A zone or a leap second can carry it into a year that RFC 3339 cannot spell.
    const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
    const timespec parts = absl::ToTimespec(time);
    if (year >= 0 && year <= 9999) return timestamp{parts.tv_sec, static_cast<std::int32_t>(parts.tv_nsec)};
  }
  return std::nullopt;
}

std::string format_time(timestamp time) {
  int digits = 9;
  for (std::int32_t rest = time.nanos; digits > 0 && rest % 1000 == 0; rest /= 1000) digits -= 3;
  return in_utc(absl::TimeFromTimespec({time.seconds, time.nanos}), digits);
}

std::string format_time(time_point time) {
  return in_utc(absl::FromUnixMicros(time.time_since_epoch().count()), 3);
}

std::optional<duration> parse_duration(std::string_view text) {
  // Abseil's largest unit is the hour.
  const std::size_t after_days = text.find('d') + 1;
  const std::string count{text.substr(0, after_days == 0 ? 0 : after_days - 1)};
  const std::string rest{text.substr(after_days)};
  const auto days = after_days == 0 ? absl::ZeroDuration() : read_span(count + 'h');
  const auto less = after_days > 0 && rest.empty() ? absl::ZeroDuration() : read_span(rest);
  if (!days || !less || count.find_first_not_of("0123456789.") != std::string::npos) return std::nullopt;
  const absl::Duration span = *days * 24 + *less;
  const duration whole = absl::ToChronoMilliseconds(span);
  if (absl::FromChrono(whole) != span || whole > chrono::years{100}) return std::nullopt;
  return whole;
}

std::string format_duration(duration span) {
  const auto* unit = std::ranges::find_if(time_units, [&](const auto& each) { return span >= each.length; });
  if (unit == time_units.end()) return "0s";
  std::string text = fmt::format("{}{}", span / unit->length, unit->suffix);
  if (unit->length < chrono::minutes{1}) return text;
  const time_unit& smaller = *std::next(unit);
  if (const auto rest = span % unit->length / smaller.length; rest > 0)
    text += fmt::format(" {}{}", rest, smaller.suffix);
  return text;
}

}  // namespace headway
