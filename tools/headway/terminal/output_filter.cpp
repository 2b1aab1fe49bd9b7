#include "tools/headway/terminal/output_filter.hpp"

#include <algorithm>
#include <utility>

#include <re2/re2.h>

#include "store/base/text.hpp"

namespace headway::terminal {

std::string output_filter::pass(std::string_view piece) {
  // Titles and links, then the cursor's commands and colours, then any other escape.
  static const re2::RE2 escape{R"(\x1b(?:\][^\a\x1b\n]*(?:\a|\x1b\\)?|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~]))"};
  static const re2::RE2 cut_short{R"((\x1b(?:\][^\a\x1b\n]{0,1000}|\[?[0-?]{0,40}))$)"};
  std::string text = std::exchange(unfinished_, {}).append(piece);
  re2::RE2::PartialMatch(text, cut_short, &unfinished_);
  text.resize(text.size() - unfinished_.size());
  re2::RE2::GlobalReplace(&text, escape, "");

  std::string shown;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of("\r\n\t"), rest.size());
    if (end > 0 && std::exchange(returned_, false)) shown += "\r\x1b[K";
    shown += printable(rest.substr(0, end));
    const std::string_view control = rest.substr(end, 1);
    returned_ = control == "\r";
    if (!returned_) shown += control;
    rest.remove_prefix(end + control.size());
  }
  return shown;
}

}  // namespace headway::terminal
