#include "actors/rules/progress.hpp"

#include <algorithm>

#include "store/base/bounded.hpp"

namespace headway::rules {

output appended(output so_far, const progress& more, std::size_t keep) {
  const std::int64_t end = more.offset.value_or(so_far.end) + more.size;
  if (end <= so_far.end) return so_far;
  const auto fresh = static_cast<std::size_t>(end - so_far.end);
  // Where something is missing in between, the earlier part is no longer the end of the output.
  if (fresh > more.text.size()) so_far.tail.clear();
  std::string& tail = so_far.tail;
  tail.append(more.text, more.text.size() - std::min(fresh, more.text.size()));
  const auto begins_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  const auto kept = static_cast<std::ptrdiff_t>(std::min(keep, tail.size()));
  tail.erase(tail.begin(), std::find_if(tail.end() - kept, tail.end(), begins_character));
  so_far.end = end;
  return so_far;
}

void add_progress(lineage_edit& next, item& x, const progress& said) {
  if (!said.url.empty()) x.url = said.url;
  const std::size_t keep = next.state().policy().keep_output;
  if (said.size == 0 || keep == 0) return;
  if (!std::exchange(x.has_printed, true)) {
    const int number = std::max(x.attempts, x.outputs.empty() ? 0 : x.outputs.back().attempt + 1);
    append_within(max_kept_outputs, x.outputs, {number, next.stamp()});
  }
  next.keep_output({x.id, x.outputs.back().run, appended(next.stored().printed, said, keep)});
}

}  // namespace headway::rules
