#include "tools/headway/config/file.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <re2/re2.h>

#include "http/base/crypto.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/secrets.hpp"

namespace headway::config {
namespace {

constexpr int max_depth = 16;
constexpr std::size_t max_path = 2048;

[[noreturn]] void fail_in(const std::string& file, std::size_t line, std::string_view complaint) {
  throw cli::failure{printable(fmt::format("{}:{}: {}", file, line, complaint))};
}

/// The parser recurses once for each part of a key, and has no limit of its own.
void refuse_deep_keys(const std::string& file, const std::string& text) {
  static const re2::RE2 deep_key{fmt::format(R"((?:{0}\.[ \t]*){{{1}}}{0}[=\]])",
                                             R"((?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*)", max_depth)};
  re2::StringPiece found;
  if (deep_key.Match(text, 0, text.size(), re2::RE2::UNANCHORED, &found, 1))
    fail_in(file, 1 + std::count(text.data(), found.data(), '\n'),
            fmt::format("a key has more than {} parts, and no setting does", max_depth));
}

toml::table parse_file(const std::string& file) {
  if (file.empty()) return {};
  const auto text = read_text(file, max_setting_file);
  if (!text) throw cli::failure{printable(fmt::format("cannot read {}: {}", file, text.error()))};
  refuse_deep_keys(file, *text);
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    fail_in(file, error.source().begin.line, fmt::format("not TOML: {}", error.description()));
  }
}

}  // namespace

settings_file::settings_file(std::string name) : name_{std::move(name)}, top_{parse_file(name_)} {
  for (const auto& [key, node] : top_) note(node, std::string{key.str()}, 1, false);
}

void settings_file::note(const toml::node& node, const std::string& path, int depth, bool in_list) {
  const toml::source_index line = lines_[path] = node.source().begin.line;
  if (depth > max_depth)
    fail_in(name_, line, fmt::format("this is nested more than {} deep, and no setting is", max_depth));
  if (path.size() > max_path)
    fail_in(name_, line, fmt::format("a key is over {} with its headings", format_size(max_path)));

  if (const toml::table* table = node.as_table())
    for (const auto& [key, inner] : *table)
      note(inner, path + '.' + std::string{key.str()}, depth + 1, in_list);
  const toml::array* const list = node.as_array();
  for (std::size_t n = 0; list != nullptr && n < list->size(); ++n)
    if (!(*list)[n].is_value()) note((*list)[n], fmt::format("{}[{}]", path, n), depth + 1, true);

  if (in_list) return;  // A list changes as a whole.
  std::ostringstream written;
  if (!node.is_table()) written << toml::json_formatter{node};
  digests_[path] = http::sha256(written.view());
}

void settings_file::fail(const std::string& path, std::string_view complaint) const {
  std::string nearest = path;
  while (!has(nearest) && nearest.contains('.')) nearest.resize(nearest.rfind('.'));
  fail_in(name_, has(nearest) ? lines_.at(nearest) : 1, fmt::format("{} {}", path, complaint));
}

}  // namespace headway::config
