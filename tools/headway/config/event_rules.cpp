// `[[lanes.NAME.rules]]`
#include <algorithm>

#include <fmt/format.h>

#include "store/base/text.hpp"
#include "tools/headway/config/suggest.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

using http::fact;

http::fact_name read_fact_name(const section& table, const std::string& key) {
  if (key.starts_with('/')) return key;
  std::vector<std::string> names;
  for (const auto& [which, name] : enumerators<fact>)
    if (which < fact::number) names.emplace_back(name);
  if (std::ranges::count(names, key) == 0)
    table.fail(key, R"(is not a condition, nor a pointer such as "/a/b"; )" + suggest(key, names));
  return *enum_named<fact>(key);
}

http::condition read_condition(section& table, const std::string& key, std::set<std::string>& written) {
  http::condition made{read_fact_name(table, key)};
  const fact* const which = std::get_if<fact>(&made.of);
  const auto is = [which](fact one) { return which != nullptr && *which == one; };
  if (which != nullptr && is_flag(*which)) std::ignore = table.flag(key);
  const bool any_case = is(fact::repository) || is(fact::owner) || is(fact::event);

  const auto add = [&](std::expected<http::pattern, std::string> read) {
    if (!read) table.fail(key, "is not a regular expression that RE2 takes: " + read.error());
    made.any_of.push_back(std::move(*read));
  };
  for (auto& value : table.values(key)) {
    if (auto* inner = std::get_if<section>(&value)) {
      const auto regex = inner->text("regex");
      inner->finish({"regex"});
      add(http::pattern::regex(*regex, any_case));
      written.insert('/' + *regex + '/');
      continue;
    }
    std::string text = std::get<std::string>(value);
    add(http::pattern::literal(text, any_case));
    // Bitbucket's own spelling has a colon for our dot.
    if (is(fact::event) && text.contains(':')) {
      std::ranges::replace(text, ':', '.');
      add(http::pattern::literal(text, any_case));
    }
    written.insert(any_case ? lower_case(text) : text);
  }
  return made;
}

std::vector<http::condition> read_conditions(section& rule, std::string_view key,
                                             written_rule::conditions& written) {
  std::vector<http::condition> all;
  auto table = rule.table(key);
  if (!table) return all;
  for (const std::string& name : table->keys()) all.push_back(read_condition(*table, name, written[name]));
  if (all.empty() && key == "unless") rule.fail(key, "has no condition, so the rule could never match");
  return all;
}

std::optional<http::text_template> read_template(section& table, std::string_view key, bool with_key) {
  const auto text = table.text(key);
  if (!text) return std::nullopt;
  auto read = http::text_template::parse(*text, with_key);
  if (read) return std::move(*read);
  if (read.error().empty())
    table.fail(key, R"(must have each part between { and }, as in "{repository}/{/a/b}")");
  table.fail(key, fmt::format("has the unknown part {{{}}}; {}", read.error(),
                              suggest(read.error(), http::text_template::part_names(with_key))));
}

http::event_rule read_rule(section& table, std::size_t position, written_rule& written) {
  http::event_rule rule{.name = table.text("name").value_or(fmt::format("#{}", position))};
  rule.when = read_conditions(table, "when", written.when);
  rule.unless = read_conditions(table, "unless", written.unless);
  rule.sets = {.ignore = table.flag("ignore"),
               .role = table.choice<item_role>("role"),
               .work = table.text("work"),
               .key = read_template(table, "key", false),
               .version = read_template(table, "version", false),
               .priority = table.span("priority", -max_priority, max_priority),
               .lock = read_template(table, "lock", true),
               .once = table.flag("once"),
               .writers_only = table.flag("writers_only")};
  table.finish();

  for (const std::string& key : table.keys())
    if (key != "name" && key != "when" && key != "unless") written.effects.insert(key);
  if (written.effects.empty()) table.fail("", "has no effect; give it one such as ignore or role");
  if (rule.name.size() > max_name_size)
    table.fail("name", fmt::format("must be at most {} bytes", max_name_size));
  return rule;
}

void read_group(section& lane, settings& loaded) {
  if (auto group = read_template(lane, "group", true))
    (*loaded.shaping)[{lane.name()}].group = std::move(group);
}

}  // namespace

http::event_rule read_job_rule(section& job, settings& loaded) {
  read_group(job, loaded);
  written_rule& written = loaded.written_rules.emplace_back(
      written_rule{.lane = {job.name()}, .place = job.path_of(""), .effects = {"role"}});
  return {.name = "when and unless",
          .when = read_conditions(job, "when", written.when),
          .unless = read_conditions(job, "unless", written.unless),
          .sets = {.lock = read_template(job, "lock", true), .once = job.flag("once")}};
}

void read_shaping(section& lane, settings& loaded) {
  read_group(lane, loaded);
  for (section& table : lane.listed_tables("rules")) {
    std::vector<http::event_rule>& rules = (*loaded.shaping)[{lane.name()}].event_rules;
    written_rule& written = loaded.written_rules.emplace_back(written_rule{{lane.name()}, table.path_of("")});
    http::event_rule rule = read_rule(table, rules.size() + 1, written);
    if (std::ranges::count(rules, rule.name, &http::event_rule::name) > 0)
      table.fail("name", "is that of an earlier rule too");
    rules.push_back(std::move(rule));
  }
}

}  // namespace headway::config
