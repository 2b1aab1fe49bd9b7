#include "http/page/comment_text.hpp"

#include <ranges>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "http/forges/forge_api.hpp"
#include "http/forges/own_comments.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// For the note that something was left out, and the fences around it.
constexpr std::size_t room_for_note = 1024;
constexpr std::size_t longest_fence = 256;

/// The fence of the code block that is open where the text ends. Empty if there is none.
std::string_view open_fence(std::string_view text) {
  std::string_view open;
  for (const auto each : std::views::split(text, '\n')) {
    std::string_view line{each};
    line.remove_prefix(std::min({line.find_first_not_of(' '), line.size(), std::size_t{3}}));
    if (!line.starts_with("```") && !line.starts_with("~~~")) continue;
    const std::string_view fence = line.substr(0, line.find_first_not_of(line.front()));
    if (open.empty())
      open = fence;
    else if (fence.starts_with(open) && is_blank(line.substr(fence.size())))
      open = {};
  }
  return open;
}

/// It is cut between lines where that loses little, and each part stays inside the code block that it is in.
std::string start_and_end(std::string_view text, std::size_t room) {
  constexpr std::size_t longest_line = 1024;
  const std::size_t fences = std::max(open_fence(text.substr(0, room / 2)).size(), longest_fence);
  const std::size_t half = (room - std::min(room, room_for_note + 2 * fences)) / 2;
  std::string start = start_of(text, half);
  if (const std::size_t line = start.rfind('\n');
      line != std::string::npos && start.size() - line < longest_line)
    start.resize(line);
  std::size_t from = text.size() - half;
  if (const std::size_t line = text.substr(from, longest_line).find('\n'); line != std::string_view::npos)
    from += line + 1;
  while (from < text.size() && (static_cast<unsigned char>(text[from]) & 0xc0U) == 0x80U) ++from;
  return fmt::format("{}\n{}\n\n**This is too long for a comment, so {} are left out here.**\n\n{}\n{}",
                     start, open_fence(start).substr(0, fences), format_size(from - start.size()),
                     open_fence(text.substr(0, from)).substr(0, fences), text.substr(from));
}

}  // namespace

std::string marker_for(std::string_view subject) {
  return fmt::format("{}{} -->", marker_start, to_hex(sha256(subject).substr(0, 12)));
}

std::string comment_text(std::string_view marker, std::string_view head, std::string markdown,
                         const page_rules& forge) {
  boost::replace_all(markdown, "\r\n", "\n");
  std::ranges::replace(markdown, '\r', '\n');
  std::erase(markdown, '\0');
  // The commit goes first, where nothing that the text leaves open can hide it.
  const std::string heading =
      is_plain_path(head, 0) ? fmt::format("Result for commit {}\n\n", head) : "Result\n\n";
  std::string text = forge.defuse(fmt::format("{}\n{}{}", marker, heading, markdown));
  boost::trim_right(text);
  return characters_in(text) <= forge.max_comment ? text
                                                  : forge.defuse(start_and_end(text, forge.max_comment));
}

}  // namespace headway::http
