#include "tools/headway/config/section.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <sstream>

#include <fmt/core.h>

#include "http/wire/client.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/suggest.hpp"

namespace headway::config {
namespace {

constexpr std::size_t longest_name = 64;

/// Lower case and without spaces, since `30 S` can mean only one thing.
std::string squeezed(std::string_view text) {
  std::string out = lower_case(text);
  std::erase(out, ' ');
  return out;
}

std::optional<double> parse_size(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 10> units{{{"", 1},
                                                                       {"b", 1},
                                                                       {"kib", 0x1p10},
                                                                       {"mib", 0x1p20},
                                                                       {"gib", 0x1p30},
                                                                       {"tib", 0x1p40},
                                                                       {"kb", 1e3},
                                                                       {"mb", 1e6},
                                                                       {"gb", 1e9},
                                                                       {"tb", 1e12}}};
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  for (const auto& [unit, bytes] : units)
    if (error == std::errc{} && number >= 0 && std::string_view{rest, text.end()} == unit)
      return number * bytes;
  return std::nullopt;
}

bool is_fit_name(std::string_view name) {
  const auto alphanumeric = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
  return !name.empty() && name.size() <= longest_name && alphanumeric(name.front()) &&
         std::ranges::all_of(name,
                             [&](char c) { return alphanumeric(c) || c == '_' || c == '-' || c == '.'; });
}

}  // namespace

const toml::node* section::find(std::string_view key) {
  reading_->asked.emplace(key);
  return table_->get(key);
}

std::optional<bool> section::flag(std::string_view key) {
  const toml::node* const node = find(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) fail(key, "must be true or false, without quotes");
  return node->value<bool>();
}

std::optional<int> section::count(std::string_view key, bounds<int> range) {
  const toml::node* const node = find(key);
  if (node == nullptr) return std::nullopt;
  const auto number = node->value_exact<std::int64_t>();
  if (!number || *number < range.least || *number > range.most)
    fail(key, fmt::format("must be a whole number from {} to {}{}", range.least, range.most,
                          node->is_string() ? ", without quotes" : ""));
  return static_cast<int>(*number);
}

std::optional<std::string> section::text(std::string_view key, bool numbers) {
  const toml::node* const node = find(key);
  if (node == nullptr) return std::nullopt;
  if (numbers && node->is_integer()) return std::to_string(node->as_integer()->get());
  if (!node->is_string()) fail(key, "must be text in quotes");
  if (node->as_string()->get().empty()) fail(key, "is empty");
  return node->as_string()->get();
}

std::optional<std::string> section::text_or_false(std::string_view key) {
  const toml::node* const node = find(key);
  if (node != nullptr && node->value_exact<bool>() == false) return "";
  if (node != nullptr && !node->is_string()) fail(key, "must be text in quotes, or false");
  return text(key);
}

std::string section::word(std::string_view key) {
  const toml::node& node = *find(key);
  if (node.is_boolean()) return fmt::to_string(node.as_boolean()->get());
  // Not a fraction, since 3.10 would become 3.1.
  return node.is_string() ? node.as_string()->get() : *text(key, true);
}

std::optional<std::vector<std::string>> section::texts(std::string_view key) {
  const toml::node* const node = find(key);
  if (node == nullptr) return std::nullopt;
  if (node->is_string()) return std::vector{*text(key)};
  const toml::array* const list = node->as_array();
  if (list == nullptr || !(list->empty() || list->is_homogeneous<std::string>()))
    fail(key, R"(must be text in quotes, or a list of such, as in ["a", "b"])");
  std::vector<std::string> all;
  for (const toml::node& each : *list) all.push_back(each.as_string()->get());
  return all;
}

std::optional<duration> section::span(std::string_view key, duration least, duration most) {
  const toml::node* const node = find(key);
  if (node == nullptr) return std::nullopt;
  // A capital M may well be meant as months.
  const std::string written = node->value_or(std::string{});
  const bool negative = least < duration::zero() && written.starts_with('-');
  auto given = written.contains('M') && !written.ends_with("MS")
                   ? std::nullopt
                   : parse_duration(squeezed(written.substr(negative ? 1 : 0)));
  if (given && negative) given = -*given;
  if (!given)
    fail(key, R"(must be a duration in quotes, with the units ms, s, m, h and d, as in "90s" or "1h30m")");
  if (*given < least)
    fail(key, least < duration::zero() ? "must be at least -" + format_duration(-least)
                                       : "must be at least " + format_duration(least));
  if (*given > most) fail(key, "must be at most " + format_duration(most));
  return given;
}

std::optional<std::size_t> section::size(std::string_view key, bounds<std::size_t> range) {
  const auto written = text(key, true);
  if (!written) return std::nullopt;
  const auto bytes = parse_size(squeezed(*written));
  if (!bytes) fail(key, R"(must be a number and a unit such as KiB, MiB or GiB, as in "32MiB")");
  if (*bytes < static_cast<double>(range.least) || *bytes > static_cast<double>(range.most))
    fail(key, fmt::format("must be from {} to {}", format_size(range.least), format_size(range.most)));
  return static_cast<std::size_t>(*bytes);
}

std::optional<time_point> section::time(std::string_view key) {
  const toml::node* const node = find(key);
  if (node == nullptr) return std::nullopt;
  std::ostringstream written;
  if (node->is_date_time()) written << node->as_date_time()->get();
  const auto given = parse_time(node->value_or(written.str()));
  if (!given) fail(key, "must be a date with its time and zone, as in 2027-06-30T00:00:00Z");
  return to_time_point(*given);
}

std::optional<http::address> section::address(std::string_view key) {
  const auto written = text(key, true);
  if (!written) return std::nullopt;
  auto given = http::parse_address(*written);
  if (!given)
    fail(key, R"(must be HOST:PORT, as in "127.0.0.1:8080", or "0.0.0.0:8080" for every interface)");
  return given;
}

std::optional<std::string> section::url(std::string_view key) {
  auto written = text(key);
  if (const auto fault = written.and_then(http::url_fault)) fail(key, *fault);
  return written;
}

std::optional<std::string> section::pointer(std::string_view key) {
  auto written = text(key);
  if (written && !written->starts_with('/')) fail(key, R"(must be a JSON Pointer, as in "/data/id")");
  return written;
}

std::optional<std::filesystem::path> section::ca_file(std::string_view key) {
  auto written = text(key);
  if (const auto fault = written.and_then(http::ca_file_fault)) fail(key, *fault);
  return written;
}

std::size_t section::one_of(std::string_view key, std::string_view written,
                            const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, lower_case(written));
  if (found == names.end()) fail(key, fmt::format(R"(cannot be "{}"; {})", written, suggest(written, names)));
  return static_cast<std::size_t>(found - names.begin());
}

section section::inner(const toml::node& node, std::string_view key, std::string name,
                       std::string path) const {
  if (!node.is_table()) fail(key, fmt::format("must be a table, as under [{}]", path));
  section below{*file_};
  below.table_ = node.as_table();
  below.name_ = std::move(name);
  *below.reading_ = {.path = std::move(path), .outer = reading_};
  return below;
}

std::optional<section> section::table(std::string_view key) {
  const toml::node* const node = find(key);
  if (node == nullptr) return std::nullopt;
  return inner(*node, key, std::string{key}, path_of(key));
}

std::vector<section> section::named_tables(std::string_view key) {
  auto all = table(key);
  if (!all) return {};
  std::vector<section> each;
  for (const auto& [name, node] : *all->table_) {
    if (!node.is_table()) all->fail(name, fmt::format("belongs under a heading such as [{}.NAME]", key));
    if (!is_fit_name(name))
      all->fail(name, fmt::format("needs a name of up to {} letters, digits, _, - and ., that starts with a "
                                  "letter or digit",
                                  longest_name));
    each.push_back(*all->table(name));
  }
  std::ranges::sort(each, {}, [](const section& one) { return one.table_->source().begin; });
  return each;
}

std::vector<section> section::listed_tables(std::string_view key) {
  const toml::node* const node = find(key);
  std::vector<section> each;
  if (node == nullptr) return each;
  const toml::array* const list = node->as_array();
  if (list == nullptr || !(list->empty() || list->is_array_of_tables()))
    fail(key, "must be a list of tables, as in [{ ... }, { ... }]");
  for (const toml::node& one : *list)
    each.push_back(inner(one, key, "", fmt::format("{}[{}]", path_of(key), each.size())));
  return each;
}

std::vector<std::string> section::keys() const {
  std::vector<std::string> all;
  for (const auto& [key, node] : *table_) all.emplace_back(key.str());
  return all;
}

std::vector<std::variant<std::string, section>> section::values(std::string_view key) {
  std::vector<std::variant<std::string, section>> all;
  const auto add = [&](const toml::node& node) {
    if (node.is_table())
      all.emplace_back(inner(node, key, "", path_of(key)));
    else if (node.is_string())
      all.emplace_back(node.as_string()->get());
    else if (node.is_boolean())
      all.emplace_back(fmt::to_string(node.as_boolean()->get()));
    else if (node.is_integer())
      all.emplace_back(fmt::to_string(node.as_integer()->get()));
    else if (node.is_floating_point())
      all.emplace_back(fmt::to_string(node.as_floating_point()->get()));
    else
      fail(key, R"(must be a text, a number, true, false, { regex = "..." }, or a list of those)");
  };
  const toml::node& node = *find(key);
  if (const toml::array* list = node.as_array())
    for (const toml::node& each : *list) add(each);
  else
    add(node);
  if (all.empty()) fail(key, "is an empty list, which nothing matches");
  return all;
}

void section::finish(std::initializer_list<std::string_view> required) const {
  for (const auto& [key, node] : *table_) {
    if (reading_->asked.contains(key.str())) continue;
    for (auto outer = reading_->outer; outer && !node.is_table(); outer = outer->outer)
      if (outer->asked.contains(key.str()))
        fail(key, "is not a setting here; move it " +
                      (outer->path.empty() ? "above the first [heading]" : "under [" + outer->path + ']'));
    const std::vector<std::string> known(reading_->asked.begin(), reading_->asked.end());
    fail(key, "is not a setting; " + suggest(key, known));
  }
  for (const std::string_view key : required)
    if (!has(key)) fail(key, "is missing");
}

bool section::has(std::string_view key) const {
  return table_->contains(key);
}

bool section::is_list(std::string_view key) const {
  return (*table_)[key].is_array();
}

std::string section::path_of(std::string_view key) const {
  const std::string& path = reading_->path;
  return fmt::format("{}{}{}", path, path.empty() || key.empty() ? "" : ".", key);
}

}  // namespace headway::config
