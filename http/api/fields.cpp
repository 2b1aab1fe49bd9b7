#include "http/api/fields.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::size_t max_error_size = 4096;

/// How much of an unknown field's name is quoted back.
constexpr std::size_t max_quoted_name = 64;

json_view object_in(std::string_view body) {
  return must(json_view::parse(is_blank(body) ? "{}" : body));
}

}  // namespace

fields::fields(std::string_view body, names known) : fields{object_in(body), known} {}

// With one more member than there are names, one must be unknown or repeated.
fields::fields(const json_view& object, names known) : members_{object.members(known.size() + 1)} {
  if (object.kind() != json_kind::object)
    throw refused{refusal_code::invalid_request,
                  fmt::format("expected a JSON object, not this {}", name_of(object.kind()))};
  for (const auto& [name, value] : members_) {
    if (std::ranges::find(known, name) == known.end())
      reject(fmt::format("\"{}\"", start_of(name, max_quoted_name)),
             known.size() == 0 ? "is not a field here; there are none"
                               : fmt::format("is not a field here; there are {}", fmt::join(known, ", ")));
    if (std::ranges::count(members_, name, &json_view::member::first) > 1) reject(name, "is given twice");
  }
}

std::optional<json_view> fields::raw(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &json_view::member::first);
  return found == members_.end() ? std::nullopt : std::optional{found->second};
}

std::optional<json_view> fields::given(std::string_view name) const {
  std::optional<json_view> value = raw(name);
  if (value && value->kind() == json_kind::null) return std::nullopt;
  return value;
}

std::optional<std::string> fields::text(std::string_view name, std::size_t max_size) const {
  return given(name).transform([&](const json_view& value) {
    std::optional<std::string> text = value.string();
    if (!text) reject(name, "must be a string");
    if (text->size() > max_size)
      reject(name, fmt::format("is {} bytes, over the limit of {}", text->size(), max_size));
    return std::move(*text);
  });
}

std::optional<std::int64_t> fields::integer(std::string_view name, std::int64_t least,
                                            std::int64_t most) const {
  return given(name).transform([&](const json_view& value) {
    const auto number = value.integer();
    if (!number || *number < least || *number > most)
      reject(name, most == unbounded ? fmt::format("must be a 64-bit whole number, at least {}", least)
                                     : fmt::format("must be a whole number from {} to {}", least, most));
    return *number;
  });
}

std::optional<duration> fields::span(std::string_view name, duration least, duration most) const {
  return integer(name, least.count(), most.count()).transform([](std::int64_t ms) { return duration{ms}; });
}

std::optional<time_point> fields::time(std::string_view name) const {
  return text(name).transform([&](const std::string& spelling) {
    const auto time = parse_time(spelling);
    if (!time) reject(name, "must be an RFC 3339 time with a zone, such as 2026-07-21T09:00:00Z");
    return to_time_point(*time);
  });
}

std::optional<item_id> fields::id(std::string_view name) const {
  const auto id = text(name).and_then(parse_item_id);
  if (!id && given(name)) reject(name, "must be an item's id");
  return id;
}

bool fields::flag(std::string_view name) const {
  const auto value = given(name);
  if (value && !value->boolean()) reject(name, "must be true or false");
  return value && *value->boolean();
}

std::optional<review_tuple> fields::tuple() const {
  const auto revision = integer("lease_revision", 0);
  const auto generation = integer("claim_generation", 0);
  if (!revision && !generation) return std::nullopt;
  return review_tuple{required("lease_revision", revision), required("claim_generation", generation)};
}

std::string fields::error_text() const {
  return end_of(text("error", std::numeric_limits<std::size_t>::max()).value_or(""), max_error_size);
}

void fields::reject(std::string_view name, std::string_view complaint) {
  throw refused{refusal_code::invalid_request, fmt::format("{} {}", name, complaint)};
}

}  // namespace headway::http
