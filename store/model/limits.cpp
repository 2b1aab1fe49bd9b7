#include "store/model/limits.hpp"

#include <array>

#include <fmt/format.h>

#include "store/base/text.hpp"

namespace headway {

std::optional<item_rate> parse_rate(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::string span{text.substr(slash + 1)};
  const auto count = whole_number<int>(text.substr(0, slash));
  const auto per = parse_duration(span.find_first_of("0123456789") == std::string::npos ? '1' + span : span);
  if (!count || *count < 1 || *count > max_limit || per <= duration::zero() || per > std::chrono::days{366})
    return std::nullopt;
  return item_rate{*count, *per};
}

std::string format_rate(item_rate rate) {
  constexpr std::array<std::pair<duration, const char*>, 3> units{
      {{std::chrono::hours{1}, "h"}, {std::chrono::minutes{1}, "m"}, {std::chrono::seconds{1}, "s"}}};
  for (const auto& [length, suffix] : units)
    if (rate.per % length == duration::zero())
      return fmt::format("{}/{}{}", rate.count, rate.per / length, suffix);
  return fmt::format("{}/{}ms", rate.count, rate.per.count());
}

limits limits::over(const limits& others) const {
  const auto either = [&](auto limits::* setting) {
    return this->*setting ? this->*setting : others.*setting;
  };
  return {either(&limits::weight), either(&limits::max_running), either(&limits::rate),
          either(&limits::burst), either(&limits::paused)};
}

}  // namespace headway
