#pragma once

#include <cstddef>

#include <termios.h>

#include "store/base/time.hpp"
#include "tools/headway/terminal/page.hpp"

namespace headway::terminal {

/// The whole terminal, with keys read as they are pressed. It is put back as it was when this goes,
/// and SIGINT, SIGTERM and SIGHUP read as `quit` until then so that it does go. One at a time.
class screen {
public:
  static constexpr char quit = 'q';

  /// Throws `cli::failure` unless standard input and output are a terminal.
  screen();
  ~screen();
  screen(const screen&) = delete;
  screen& operator=(const screen&) = delete;

  [[nodiscard]] static std::size_t height();

  /// What does not fit is cut off.
  static void draw(const page& content);

  /// The next key, or zero if none comes in time.
  [[nodiscard]] static char key(duration within);

private:
  using signal_handler = void (*)(int);

  termios before_{};
  std::vector<std::pair<int, signal_handler>> handlers_;
};

}  // namespace headway::terminal
