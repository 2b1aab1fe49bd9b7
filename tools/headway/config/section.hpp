// One table of the configuration file. Nothing outside this folder includes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "http/wire/address.hpp"
#include "store/base/enums.hpp"
#include "store/base/time.hpp"
#include "tools/headway/config/file.hpp"

namespace headway::config {

template <class T>
struct bounds {
  T least;
  T most;
};

/// Each reader returns nothing for a setting that is not given, and throws `cli::failure`, naming the
/// file, the line and the setting, for one that is wrong. What no reader asked for is unknown.
class section {
public:
  /// The file's top level. The file must outlive this and all its sections.
  explicit section(const settings_file& file) : file_{&file}, table_{&file.top()} {}

  std::optional<bool> flag(std::string_view key);
  std::optional<int> count(std::string_view key, bounds<int> range);
  /// Never empty. With `numbers`, an integer counts as its digits.
  std::optional<std::string> text(std::string_view key, bool numbers = false);
  /// Empty for `false`.
  std::optional<std::string> text_or_false(std::string_view key);
  /// As a variable holds it. It may be empty.
  std::string word(std::string_view key);
  /// A list of strings, or one string.
  std::optional<std::vector<std::string>> texts(std::string_view key);
  std::optional<duration> span(std::string_view key, duration least = duration{0},
                               duration most = duration::max());
  std::optional<std::size_t> size(std::string_view key, bounds<std::size_t> range);
  std::optional<time_point> time(std::string_view key);
  std::optional<http::address> address(std::string_view key);
  std::optional<std::string> url(std::string_view key);
  std::optional<std::string> pointer(std::string_view key);
  std::optional<std::filesystem::path> ca_file(std::string_view key);

  template <described_enum E>
  std::optional<E> choice(std::string_view key) {
    const auto written = text(key);
    return written ? std::optional{named<E>(key, *written)} : std::nullopt;
  }

  template <described_enum E>
  E named(std::string_view key, std::string_view written) const {
    std::vector<std::string> names;
    names.reserve(enumerators<E>.size());
    for (const auto& [value, spelling] : enumerators<E>) names.emplace_back(spelling);
    return static_cast<E>(one_of(key, written, names));
  }

  /// The position of what the setting says among these names, in any letter case.
  std::size_t one_of(std::string_view key, std::string_view written,
                     const std::vector<std::string>& names) const;

  std::optional<section> table(std::string_view key);
  /// All that the table has, for one whose keys are not known beforehand.
  std::vector<std::string> keys() const;
  /// A value, or each of a list of them: strings, numbers and booleans as text, and tables as they are.
  std::vector<std::variant<std::string, section>> values(std::string_view key);

  /// `[KEY.NAME]`, in the file's order. Each name is fit for a URL, a file and a metric's label.
  std::vector<section> named_tables(std::string_view key);
  /// `KEY = [{...}, ...]`
  std::vector<section> listed_tables(std::string_view key);

  /// Call after the last reader. Fails for an unknown setting, and then for a missing one.
  void finish(std::initializer_list<std::string_view> required = {}) const;

  bool has(std::string_view key) const;
  bool is_list(std::string_view key) const;
  const std::string& name() const { return name_; }
  /// Such as `lanes.webhooks.lease`. An empty key is the table itself.
  std::string path_of(std::string_view key) const;
  [[noreturn]] void fail(std::string_view key, std::string_view complaint) const {
    file_->fail(path_of(key), complaint);
  }

private:
  /// Outlives its section, so that those below can say where a misplaced setting belongs.
  struct reading {
    std::string path;
    std::set<std::string, std::less<>> asked;
    std::shared_ptr<const reading> outer;
  };

  const toml::node* find(std::string_view key);
  section inner(const toml::node& node, std::string_view key, std::string name, std::string path) const;

  const settings_file* file_;
  const toml::table* table_;
  std::string name_;
  std::shared_ptr<reading> reading_ = std::make_shared<reading>();
};

/// Leaves the default in place if the setting is not given.
template <class T, class U>
void assign(T& setting, std::optional<U> given) {
  if (given) setting = std::move(*given);
}

}  // namespace headway::config
