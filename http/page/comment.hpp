// Keeps one comment for each key.
#pragma once

#include <string>

#include "http/forges/forge_writer.hpp"
#include "http/forges/own_comments.hpp"

namespace headway::http {

struct wanted_comment {
  pull_ref on;
  std::string subject;
  std::string head;
  std::string markdown;
  bool create = true;       ///< Otherwise only one that is there is edited.
  std::string last_author;  ///< Whose the credentials have turned out to be before, if that is known.
};

enum class comment_change { none_there, as_it_was, edited, made };

/// Reads what the pull request has, and writes only what is missing, so it can be repeated at any point. If a
/// write that was given up for lost has made a second comment, that is deleted.
[[nodiscard]] task<api_result<comment_change>> keep_comment(forge_writer& forge, own_account& author,
                                                            wanted_comment wanted, std::stop_token abandoned);

}  // namespace headway::http
