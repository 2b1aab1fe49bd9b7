#include "tools/headway/worker/job/comment.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "store/base/text.hpp"
#include "tools/headway/worker/loop/run_output.hpp"

namespace headway::worker {

void excerpt::add(std::string_view bytes) {
  total_ += bytes.size();
  const std::size_t room = std::min(half - start_.size(), bytes.size());
  start_ += bytes.substr(0, room);
  bytes.remove_prefix(std::max(room, bytes.size() - std::min(half, bytes.size())));
  end_ += bytes;
  if (end_.size() > 2 * half) end_.erase(0, end_.size() - half);
}

std::string excerpt::text() const {
  const std::size_t kept = std::min(half, end_.size());
  const std::size_t left_out = total_ - start_.size() - kept;
  const std::string gap =
      left_out == 0 ? "" : fmt::format("\n\n[{} of output left out]\n\n", format_size(left_out));
  std::string all = valid_utf8(without_colours(start_ + gap + end_.substr(end_.size() - kept)));
  std::erase(all, '\0');
  return all;
}

std::string as_code_block(std::string text) {
  if (is_blank(text)) return "";
  // A fence must be longer than any in the text, and forges count only so far.
  const std::string longest(16, '`');
  boost::replace_all(text, longest, longest + "\u200b");
  std::string fence = "```";
  while (text.contains(fence)) fence += '`';
  return fmt::format("{0}text\n{1}\n{0}\n", fence, boost::trim_right_copy(text));
}

}  // namespace headway::worker
