#include "http/api/call.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "store/base/text.hpp"

namespace headway::http {

void call::expect_query(std::initializer_list<std::string_view> known) const {
  for (const auto& [name, value] : query)
    if (std::ranges::find(known, name) == known.end())
      throw refused{refusal_code::invalid_request, fmt::format("unknown query parameter \"{}\"; there are {}",
                                                               name, fmt::join(known, ", "))};
}

std::optional<std::string> call::parameter(std::string_view name) const {
  const auto found = query.find(name);
  if (found == query.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::optional<std::int64_t> call::number(std::string_view name, std::int64_t least, std::int64_t most) const {
  return parameter(name).transform([&](std::string_view text) {
    const auto value = whole_number(text);
    if (!value || *value < least || *value > most)
      throw refused{refusal_code::invalid_request,
                    fmt::format("{} must be a whole number from {} to {}", name, least, most)};
    return *value;
  });
}

bool call::flag(std::string_view name) const {
  const std::string text = parameter(name).value_or("false");
  if (text != "true" && text != "false")
    throw refused{refusal_code::invalid_request, fmt::format("{} must be true or false", name)};
  return text == "true";
}

std::optional<item_id> call::id(std::string_view name, std::string_view what) const {
  const auto id = parameter(name).and_then(parse_item_id);
  if (!id && parameter(name))
    throw refused{refusal_code::invalid_request, fmt::format("{} must be {}", name, what)};
  return id;
}

const lane_policy& call::lane_named(const lane_name& name) const {
  return *must(admit_to_lane(api.queue(), caller, name));
}

task<lineage_key> call::lineage_named(std::string key) const {
  std::vector<lane_name> lanes;
  for (const lane_policy* each : api.queue().lanes())
    if (!lane || lane->name == each->name) lanes.push_back(each->name);
  co_return must(
      co_await api.read([&](store::view& stored) { return api.names().find(stored, lanes, key); }));
}

void call::expect_kind(lane_kind kind) const {
  if (lane->kind != kind)
    throw refused{refusal_code::wrong_lane_kind,
                  fmt::format("lane {} is a {} lane, and this request is for a {} lane", lane->name.value,
                              name_of(lane->kind), name_of(kind))};
}

void call::expect_legacy_window() const {
  if (const auto until = lane->legacy_keys_until; until && api.queue().now() >= *until)
    throw refused{
        refusal_code::legacy_keys_closed,
        fmt::format("lane {} took legacy keys until {}; send the repository and number, or the item's id",
                    lane->name.value, format_time(*until))};
}

void expect_configured(const lane_policy& lane) {
  if (!lane.configured)
    throw refused{
        refusal_code::not_found,
        fmt::format("lane {} is no longer configured, so it takes and hands out nothing", lane.name.value)};
}

void expect_open_to_items(const lane_policy& lane) {
  expect_configured(lane);
  if (lane.name == status_lane())
    throw refused{refusal_code::wrong_lane_kind,
                  fmt::format("lane {} takes only Headway's own writes", lane.name.value)};
}

result<const lane_policy*> admit_to_lane(const engine& queue, const token& caller, const lane_name& name) {
  if (!caller.reaches(name))
    return refuse(refusal_code::forbidden,
                  fmt::format("the token {} may not use lane {}", caller.name, name.value));
  if (const lane_policy* found = queue.find_lane(name)) return found;
  std::vector<std::string_view> names;
  for (const lane_policy* each : queue.lanes())
    if (each->configured && caller.reaches(each->name)) names.emplace_back(each->name.value);
  return refuse(refusal_code::not_found,
                fmt::format("there is no lane {}; the lanes are {}", name.value, fmt::join(names, ", ")));
}

}  // namespace headway::http
