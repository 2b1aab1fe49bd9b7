#include "tools/headway/cli/help.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include <fmt/core.h>

namespace headway::cli {
namespace {

constexpr std::size_t help_width = 100;

using help_rows = std::vector<std::pair<std::string, std::string>>;

/// Terms on the left, and their meanings wrapped beside them.
std::string two_columns(const help_rows& rows, std::size_t term_width) {
  std::string out;
  for (const auto& [term, meaning] : rows) {
    std::string line = fmt::format("  {:{}} ", term, term_width);
    const std::size_t margin = line.size();
    for (const auto word : std::views::split(meaning, ' ')) {
      if (line.size() > margin && line.size() + 1 + word.size() > help_width)
        out += std::exchange(line, std::string(margin, ' ')) + '\n';
      line += fmt::format(" {}", std::string_view{word});
    }
    out += line + '\n';
  }
  return out;
}

std::string examples_section(std::string_view examples) {
  while (examples.ends_with('\n')) examples.remove_suffix(1);
  if (examples.empty()) return {};
  std::string out = "\nExamples:\n";
  for (const auto line : std::views::split(examples, '\n'))
    out += line.empty() ? "\n" : fmt::format("  {}\n", std::string_view{line});
  return out;
}

std::string headline_of(const command& each) {
  std::string line = each.summary.substr(0, each.summary.find('\n'));
  if (line.ends_with('.')) line.pop_back();
  return line;
}

bool is_positional(const option& each) {
  return !each.name.starts_with('-');
}

std::string term_of(const option& each) {
  if (!is_positional(each)) return each.value_name.empty() ? each.name : each.name + ' ' + each.value_name;
  const bool many = std::holds_alternative<std::vector<std::string>*>(each.into);
  const std::string term = each.value_name.empty() ? each.name : each.value_name;
  return many && !term.contains("...") ? term + "..." : term;
}

}  // namespace

std::string help_for(const std::vector<command>& commands) {
  std::map<std::pair<std::ptrdiff_t, std::string>, help_rows> by_group;
  std::size_t width = 0;
  for (const command& each : commands) {
    const auto rank = std::ranges::find(groups, each.group) - groups.begin();
    by_group[{rank, each.group}].emplace_back(each.name, headline_of(each));
    width = std::max(width, each.name.size());
  }
  std::string out =
      "Headway is a durable webhook inbox and work queue that never hands out work which something\n"
      "newer has made pointless.\n\n"
      "Usage: headway COMMAND [OPTION...]\n";
  for (const auto& [group, rows] : by_group)
    out += fmt::format("\n{}:\n{}", group.second, two_columns(rows, width));
  return out +
         examples_section(
             "headway demo                 # see it work, with no set-up\n"
             "headway serve                # take webhooks on 127.0.0.1:8080\n"
             "headway work -- ./plan.sh    # run a script for each item that is still worth running") +
         "\n`headway COMMAND --help` has a command's options, and `headway --version` the version.\n";
}

std::string help_for(const command& one) {
  help_rows rows;
  std::string arguments;
  std::size_t width = 0;
  for (const option& each : one.options) {
    const std::string term = term_of(each);
    if (each.required)
      arguments += ' ' + term;
    else if (is_positional(each))
      arguments += " [" + term + ']';
    rows.emplace_back(term, each.help);
    width = std::max(width, term.size());
  }
  return fmt::format("{}\n\nUsage: headway {} [OPTION...]{}\n\n{}{}", one.summary, one.name, arguments,
                     two_columns(rows, width), examples_section(one.examples));
}

}  // namespace headway::cli
