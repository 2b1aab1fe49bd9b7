#include "tools/headway/terminal/page.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>
#include <unistd.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"

namespace headway::terminal {
namespace {

/// In characters, which is right for all but wide and combining ones.
std::size_t width_of(std::string_view text) {
  return characters_in(printable(text));
}

}  // namespace

bool wants_colour() {
  return isatty(STDOUT_FILENO) == 1 && !environment_variable("NO_COLOR") &&
         environment_variable("TERM") != "dumb";
}

void page::line(const row& parts) {
  std::string& out = lines_.emplace_back();
  for (const auto& [text, look] : parts) {
    const bool painted = colour_ && look != tone::plain && !text.empty();
    out += painted ? fmt::format("\x1b[{}m{}\x1b[0m", std::to_underlying(look), printable(text))
                   : printable(text);
  }
  out.erase(out.find_last_not_of(' ') + 1);
}

void page::block(std::string_view text, std::string_view margin, tone look) {
  for (const auto each : std::views::split(text, '\n')) {
    std::string_view part{each};
    if (part.ends_with('\r')) part.remove_suffix(1);
    if (!part.empty()) line({std::string{margin}, {std::string{part}, look}});
  }
}

void page::table(const std::vector<std::string>& titles, const std::vector<row>& rows) {
  std::vector<row> out(rows.size() + 1);
  for (std::size_t column = 0; column < titles.size(); ++column) {
    std::size_t width = 0;
    for (const row& each : rows) width = std::max(width, width_of(each.at(column).text));
    if (width == 0) continue;
    const bool numeric = titles[column].starts_with('>');
    const cell title{titles[column].substr(numeric ? 1 : 0), tone::faint};
    width = std::max(width, width_of(title.text));
    for (std::size_t at = 0; at < out.size(); ++at) {
      const cell& content = at == 0 ? title : rows[at - 1][column];
      const std::string padding(width - width_of(content.text), ' ');
      out[at].insert(out[at].end(), {numeric ? padding : "", content, numeric ? "  " : padding + "  "});
    }
  }
  for (const row& each : out) line(each);
}

void page::facts(const std::vector<std::pair<std::string, cell>>& pairs) {
  auto given = pairs | std::views::filter([](const auto& pair) { return !pair.second.text.empty(); });
  std::size_t width = 0;
  for (const auto& [name, value] : given) width = std::max(width, width_of(name));
  for (const auto& [name, value] : given) line({{fmt::format("{:{}}  ", name, width), tone::faint}, value});
}

void page::print() const {
  for (const std::string& each : lines_) fmt::print("{}\n", each);
}

}  // namespace headway::terminal
