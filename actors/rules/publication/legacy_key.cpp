#include "actors/rules/publication/legacy_key.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/rules/publication/key.hpp"
#include "store/base/text.hpp"

namespace headway::rules {
namespace {

/// Takes the text before a separator off the front.
std::optional<std::string_view> take_until(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view taken = text.substr(0, at);
  text.remove_prefix(at + separator.size());
  return taken;
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  return text.starts_with('-') ? std::nullopt : whole_number(text);
}

}  // namespace

std::optional<std::string> parse_run_id(std::string_view text) {
  if (text.empty() || text.size() > max_run_id_digits ||
      text.find_first_not_of("0123456789") != std::string_view::npos)
    return std::nullopt;
  return std::string{text.substr(std::min(text.find_first_not_of('0'), text.size() - 1))};
}

std::optional<legacy_key> parse_legacy_key(std::string_view text) {
  const auto repository = take_until(text, "#");
  const auto number = take_until(text, "@publish:").and_then(parse_count);
  const auto run_id = take_until(text, ":").and_then(parse_run_id);
  const auto run_attempt = parse_count(text);
  if (!repository || !is_repository(*repository) || !number || !run_id || !run_attempt) return std::nullopt;
  return legacy_key{std::string{*repository}, *number, {*run_id, *run_attempt}};
}

std::string spell(const legacy_key& key) {
  return fmt::format("{}@publish:{}:{}", publication_key(key.repository, key.number).value,
                     key.made_by.run_id, key.made_by.run_attempt);
}

std::string usual_spelling(std::string_view id) {
  if (const auto key = parse_legacy_key(id)) return spell(*key);
  const auto number = parse_item_id(id);
  return number ? to_string(*number) : std::string{id};
}

std::vector<std::string> names_of(const item& x) {
  std::vector<std::string> names{to_string(x.id), x.legacy_key};
  if (const auto& by = x.payload.made_by)
    names.push_back(fmt::format("{}@publish:{}:{}", x.key.value, by->run_id, by->run_attempt));
  return names;
}

bool names_item(std::string_view id, const item& x) {
  if (!id.contains('@')) return parse_item_id(id) == x.id;
  const auto key = parse_legacy_key(id);
  if (!key) return false;
  return spell(*key) == x.legacy_key ||
         (publication_key(key->repository, key->number) == x.key && key->made_by == x.payload.made_by);
}

item_ptr item_named(std::string_view id, std::span<const item_ptr> among) {
  const auto own_key = id.contains('@') ? parse_legacy_key(id) : std::nullopt;
  const auto has_it = [spelled = own_key.transform(spell)](const item_ptr& x) {
    return x->legacy_key == spelled;
  };
  auto found = own_key ? std::ranges::find_if(among, has_it) : among.end();
  if (found == among.end())
    found = std::ranges::find_if(among, [id](const item_ptr& x) { return names_item(id, *x); });
  return found == among.end() ? nullptr : *found;
}

}  // namespace headway::rules
