#include "tools/headway/terminal/fields.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/rules/explain.hpp"
#include "store/base/time.hpp"
#include "store/model/lane.hpp"

namespace headway::terminal {

std::string span_at(const json_view& from, std::string_view pointer) {
  if (const auto whole = from.integer_at(pointer)) return format_duration(duration{*whole});
  const std::string fraction = from.text_at(pointer);
  return fraction.empty() ? "" : fmt::format("{:.2f}ms", std::stod(fraction));
}

std::string age_at(const json_view& from, std::string_view pointer) {
  const auto time = parse_time(from.text_at(pointer));
  if (!time) return {};
  const auto age = std::chrono::floor<std::chrono::seconds>(wall_time() - to_time_point(*time));
  return age.count() < 1 ? "just now" : format_duration(age) + " ago";
}

std::string time_left_at(const json_view& from, std::string_view pointer) {
  const auto time = parse_time(from.text_at(pointer));
  if (!time) return {};
  const auto left = std::chrono::ceil<std::chrono::seconds>(to_time_point(*time) - wall_time());
  return format_duration(std::max(left, std::chrono::seconds{1}));
}

cell state_of(const json_view& item) {
  constexpr per<item_state, tone> tones{{tone::blue, tone::cyan, tone::yellow, tone::faint, tone::green,
                                         tone::red, tone::magenta, tone::faint}};
  std::string name = item.text_at("/state");
  const auto state = enum_named<item_state>(name);
  return {std::move(name), state ? tones[*state] : tone::plain};
}

std::string head_of(const json_view& item) {
  return rules::short_head(item.text_at("/head"));
}

std::string subject_of(const json_view& item) {
  const std::string event = item.text_at("/event");
  const std::string action = item.text_at("/action");
  if (!event.empty()) return action.empty() ? event : event + '.' + action;
  if (item.at("/run_id") && item.at("/lease_revision"))
    return fmt::format("revision {}, generation {}", item.text_at("/lease_revision"),
                       item.text_at("/claim_generation"));
  const std::string version = item.text_at("/version");
  return version.empty() ? "" : "version " + version;
}

}  // namespace headway::terminal
