// The configuration file as TOML. Nothing outside this folder includes it.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <toml++/toml.h>

namespace headway::config {

/// Knows each setting by its path, such as `sources.github.routes[0].lane`.
class settings_file {
public:
  /// Without a name it is empty. Throws `cli::failure` if it cannot be read, or is not TOML.
  explicit settings_file(std::string name);

  const toml::table& top() const { return top_; }
  /// See `settings::digests`.
  const std::map<std::string, std::string>& digests() const { return digests_; }

  bool has(const std::string& path) const { return lines_.contains(path); }
  /// Throws `cli::failure` with the line of the setting, or else of the nearest table around it.
  [[noreturn]] void fail(const std::string& path, std::string_view complaint) const;

private:
  void note(const toml::node& node, const std::string& path, int depth, bool in_list);

  std::string name_;
  toml::table top_;
  std::map<std::string, toml::source_index> lines_;
  std::map<std::string, std::string> digests_;
};

}  // namespace headway::config
