// What a person may mean by the text that they have at hand.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headway::http {

struct search_text {
  std::string whole;  ///< Trimmed. It may be a key, a delivery id, an item's id or the start of a head.
  /// Each `owner/repo#7` or `owner/repo@ref` that it may mean, with the repository in lower case.
  std::vector<std::string> subjects;
  std::string ending;            ///< How keys end, if it is `#7` or `app#7`.
  std::string commit;            ///< The one that a URL names.
  bool in_pull_request = false;  ///< It is a pull request's URL, so its commit is meant only there.
};

/// Knows the URLs of pull requests and their tabs, of issues and of commits, on all the forges.
[[nodiscard]] search_text read_search_text(std::string_view text);

}  // namespace headway::http
