#include "http/shaping/text_template.hpp"

#include <algorithm>
#include <utility>

#include "http/base/crypto.hpp"
#include "store/base/text.hpp"

namespace headway::http {

namespace {

std::string_view value_of(const fact_name& part, event_view& event, std::string_view key) {
  if (part == fact_name{fact::key}) return key;
  const std::vector<std::string>& values = event.values_of(part);
  return values.empty() ? std::string_view{} : values.front();
}

}  // namespace

std::vector<std::string> text_template::part_names(bool with_key) {
  std::vector<std::string> names;
  for (const auto& [which, name] : enumerators<fact>)
    if (!is_flag(which) && which != fact::labels && (with_key || which != fact::key))
      names.emplace_back(name);
  return names;
}

std::expected<text_template, std::string> text_template::parse(std::string_view text, bool with_key) {
  text_template made;
  for (std::size_t open = 0; (open = text.find_first_of("{}")) != std::string_view::npos;) {
    const std::size_t close = text.find_first_of("{}", open + 1);
    if (text[open] != '{' || close == std::string_view::npos || text[close] != '}')
      return std::unexpected{""};
    const std::string name{text.substr(open + 1, close - open - 1)};
    if (!name.starts_with('/') && std::ranges::count(part_names(with_key), name) == 0)
      return std::unexpected{name};
    made.parts_.emplace_back(text.substr(0, open),
                             name.starts_with('/') ? fact_name{name} : *enum_named<fact>(name));
    text.remove_prefix(close + 1);
  }
  made.end_ = text;
  return made;
}

std::optional<std::string> text_template::fill(event_view& event, std::string_view key) const {
  std::string out;
  for (const auto& [literal, name] : parts_) {
    const std::string_view value = value_of(name, event, key);
    if (value.empty()) return std::nullopt;
    out += literal + within(max_lineage_key_size, std::string{value});
  }
  return out + end_;
}

std::string text_template::lacking_part(event_view& event, std::string_view key) const {
  for (const auto& [literal, name] : parts_) {
    if (!value_of(name, event, key).empty()) continue;
    const fact* const which = std::get_if<fact>(&name);
    return which != nullptr ? std::string{name_of(*which)} : std::get<std::string>(name);
  }
  return "";
}

text_template text_template::with_only_names(event_view& event) const {
  text_template left;
  for (const auto& [literal, name] : parts_) {
    left.end_ += literal;
    if (name == fact_name{fact::repository} || name == fact_name{fact::key})
      left.parts_.emplace_back(std::exchange(left.end_, {}), name);
    else
      left.end_ += within(max_lineage_key_size, std::string{value_of(name, event, {})});
  }
  left.end_ += end_;
  return left;
}

std::string text_template::fill_names(std::string_view repository, std::string_view key) const {
  std::string out;
  for (const auto& [literal, name] : parts_)
    out.append(literal).append(name == fact_name{fact::key} ? key : repository);
  return out + end_;
}

std::string within(std::size_t limit, std::string name) {
  if (name.size() <= limit) return name;
  const std::string digest = '~' + to_hex(sha256(name));
  return start_of(name, limit - digest.size()) + digest;
}

}  // namespace headway::http
