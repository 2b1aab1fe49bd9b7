#pragma once

#include <expected>
#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;  // NOLINT(readability-identifier-naming)
}

namespace headway::http {

/// Matches a text in time that is linear in its length.
class pattern {
public:
  /// For the whole text. Only `*` is special, and takes anything.
  [[nodiscard]] static std::expected<pattern, std::string> literal(const std::string& text, bool any_case);
  /// Is searched for. The error is RE2's.
  [[nodiscard]] static std::expected<pattern, std::string> regex(const std::string& text, bool any_case);

  [[nodiscard]] bool matches(std::string_view text) const;

private:
  std::string needed_;                        ///< Every text that matches has this in it.
  std::shared_ptr<const re2::RE2> compiled_;  ///< Null if only `needed_` itself matches.
};

}  // namespace headway::http
