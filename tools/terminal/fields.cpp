#include "tools/terminal/fields.hpp"

#include <fmt/core.h>

#include "actors/rules/explain.hpp"
#include "store/base/time.hpp"
#include "store/lane.hpp"

namespace headway::terminal {

std::string text_at(const json_view& from, std::string_view pointer) {
  const auto value = from.at(pointer);
  if (!value || value->kind() == http::json_kind::null) return {};
  return value->string().value_or(std::string{value->text()});
}

std::vector<json_view> list_at(const json_view& from, std::string_view pointer) {
  const auto value = from.at(pointer);
  return value ? value->elements() : std::vector<json_view>{};
}

std::string span_at(const json_view& from, std::string_view pointer) {
  if (const auto whole = from.integer_at(pointer)) return format_duration(duration{*whole});
  const std::string fraction = text_at(from, pointer);
  return fraction.empty() ? "" : fmt::format("{:.2f}ms", std::stod(fraction));
}

std::string age_at(const json_view& from, std::string_view pointer) {
  const auto time = parse_time(text_at(from, pointer));
  if (!time) return {};
  const auto age = std::chrono::floor<std::chrono::seconds>(wall_time() - to_time_point(*time));
  return age.count() < 1 ? "just now" : format_duration(age) + " ago";
}

cell state_of(const json_view& item) {
  constexpr per<item_state, tone> tones{
      {tone::blue, tone::cyan, tone::yellow, tone::faint, tone::green, tone::red, tone::magenta}};
  std::string name = text_at(item, "/state");
  const auto state = enum_named<item_state>(name);
  return {std::move(name), state ? tones[*state] : tone::plain};
}

std::string head_of(const json_view& item) {
  return rules::short_head(text_at(item, "/head"));
}

std::string subject_of(const json_view& item) {
  const std::string event = text_at(item, "/event");
  const std::string action = text_at(item, "/action");
  if (!event.empty()) return action.empty() ? event : event + '.' + action;
  if (item.at("/run_id") && item.at("/lease_revision"))
    return fmt::format("revision {}, generation {}", text_at(item, "/lease_revision"),
                       text_at(item, "/claim_generation"));
  const std::string version = text_at(item, "/version");
  return version.empty() ? "" : "version " + version;
}

}  // namespace headway::terminal
