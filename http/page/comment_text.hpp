// What a result looks like as a comment.
#pragma once

#include <string>
#include <string_view>

#include "http/forges/forge_writer.hpp"

namespace headway::http {

/// The first line of the comment for a subject. A pull request has one key for each, whatever its repository
/// is called by now.
[[nodiscard]] std::string marker_for(std::string_view subject);

/// The marker, the commit if there is one, and as much of the Markdown as the forge takes, with nothing that
/// acts.
[[nodiscard]] std::string comment_text(std::string_view marker, std::string_view head, std::string markdown,
                                       const page_rules& forge);

}  // namespace headway::http
