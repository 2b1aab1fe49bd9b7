#pragma once

#include <string>
#include <string_view>

namespace headway::terminal {

/// Makes what a run has printed fit for a terminal. Its escape sequences are dropped, and other control
/// characters are spelled out. A carriage return, as in a progress bar, starts its line afresh.
class output_filter {
public:
  /// What to print for the next piece. The start of a sequence waits for its end.
  [[nodiscard]] std::string pass(std::string_view piece);

private:
  std::string unfinished_;
  bool returned_ = false;  ///< The next text replaces the line.
};

}  // namespace headway::terminal
