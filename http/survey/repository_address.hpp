// A repository's address, as people copy it from a browser or a clone button.
#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

namespace headway::http {

/// Which of the names belong to the forge, to the repository or to a page of it, only the forge can tell.
struct repository_address {
  std::string origin;              ///< Of the forge's pages, as in `https://git.example.com:8443`.
  std::vector<std::string> names;  ///< Its path, as far as that is fit for a request. At least two.

  [[nodiscard]] std::string host() const { return origin.substr(origin.find("//") + 2); }
  /// Where the forge is, if its own path has that many names.
  [[nodiscard]] std::string forge_at(std::size_t depth) const;
  /// The repository's name, in that case. A forge that `nests_groups` may have more than two names in it.
  [[nodiscard]] std::string repository_at(std::size_t depth, bool nests_groups) const;
};

/// Takes `https://HOST/PATH`, `http://HOST/PATH`, `HOST/PATH`, `USER@HOST:PATH` and `ssh://USER@HOST/PATH`.
/// The last three stand for HTTPS. A user name or a password is dropped, and no error repeats the text.
[[nodiscard]] std::expected<repository_address, std::string> parse_repository_address(std::string_view text);

}  // namespace headway::http
