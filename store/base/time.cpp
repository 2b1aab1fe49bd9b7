#include "store/base/time.hpp"

#include <algorithm>
#include <array>
#include <charconv>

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

/// Consumes a time from the left. After the first mismatch `ok()` stays false.
class time_reader {
public:
  explicit time_reader(std::string_view text) : rest_{text} {}

  bool skip(std::string_view any_of) {
    if (rest_.empty() || !any_of.contains(rest_.front())) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { ok_ = skip(any_of) && ok_; }

  int digits(int count, int most) {
    int value = 0;
    for (; count > 0 && at_digit(); --count) value = value * 10 + take_digit();
    ok_ = ok_ && count == 0 && value <= most;
    return value;
  }

  std::int32_t fraction() {
    if (!skip(".")) return 0;
    ok_ = ok_ && at_digit();
    std::int32_t nanos = 0;
    for (std::int32_t weight = 100'000'000; at_digit(); weight /= 10) nanos += weight * take_digit();
    return nanos;
  }

  chrono::minutes zone() {
    skip(" ");
    if (skip("Zz")) return {};
    if (rest_ == "UTC") {
      rest_ = {};
      return {};
    }
    const int sign = rest_.starts_with('-') ? -1 : 1;
    expect("+-");
    const int hours = digits(2, 23);
    skip(":");
    return chrono::minutes{sign * (hours * 60 + digits(2, 59))};
  }

  bool ok() const { return ok_ && rest_.empty(); }

private:
  bool at_digit() const { return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9'; }

  int take_digit() {
    const int digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  bool ok_ = true;
};

std::string format_seconds(chrono::sys_seconds time, std::string_view fraction) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date{day};
  const chrono::hh_mm_ss clock{time - day};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count(), fraction);
}

}  // namespace

time_point wall_time() {
  return chrono::floor<chrono::microseconds>(chrono::system_clock::now());
}

time_point to_time_point(timestamp time) {
  return time_point{chrono::seconds{time.seconds} + chrono::microseconds{time.nanos / 1000}};
}

std::optional<timestamp> parse_time(std::string_view text) {
  time_reader in{text};
  const chrono::year year{in.digits(4, 9999)};
  in.expect("-");
  const int month = in.digits(2, 12);
  in.expect("-");
  const chrono::year_month_day date = year / month / in.digits(2, 31);
  in.expect("Tt ");
  const chrono::hours hours{in.digits(2, 23)};
  in.expect(":");
  const chrono::minutes minutes{in.digits(2, 59)};
  in.expect(":");
  const chrono::seconds seconds{in.digits(2, 60)};
  const std::int32_t nanos = in.fraction();
  const chrono::minutes offset = in.zone();
  if (!in.ok() || !date.ok()) return std::nullopt;
  const chrono::sys_seconds time = chrono::sys_days{date} + hours + minutes + seconds - offset;
  // A zone or a leap second can carry it into a year that RFC 3339 cannot spell.
  const chrono::year in_utc = chrono::year_month_day{chrono::floor<chrono::days>(time)}.year();
  if (in_utc < chrono::year{0} || in_utc > chrono::year{9999}) return std::nullopt;
  return timestamp{time.time_since_epoch().count(), nanos};
}

std::string format_time(timestamp time) {
  std::string fraction = time.nanos == 0 ? "" : fmt::format(".{:09}", time.nanos);
  while (fraction.ends_with("000")) fraction.resize(fraction.size() - 3);
  return format_seconds(chrono::sys_seconds{chrono::seconds{time.seconds}}, fraction);
}

std::string format_time(time_point time) {
  const auto whole = chrono::floor<chrono::seconds>(time);
  return format_seconds(whole, fmt::format(".{:03}", chrono::floor<duration>(time - whole).count()));
}

std::optional<duration> parse_duration(std::string_view text) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  const auto* unit = std::ranges::find(time_units, std::string_view{end, text.end()}, &time_unit::suffix);
  if (error != std::errc{} || unit == time_units.end()) return std::nullopt;
  if (count < 0 || count > chrono::years{100} / unit->length) return std::nullopt;
  return count * unit->length;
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
