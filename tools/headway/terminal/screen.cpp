#include "tools/headway/terminal/screen.hpp"

#include <csignal>
#include <cstdio>
#include <ranges>

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/headway/cli/command.hpp"

namespace headway::terminal {
namespace {

// The second screen, no cursor and no wrapping; and back.
constexpr auto take_screen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr auto return_screen = "\x1b[?7h\x1b[?25h\x1b[?1049l";

volatile std::sig_atomic_t screen_interrupted = 0;

void put(const std::string& bytes) {
  std::fputs(bytes.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

screen::screen() {
  if (isatty(STDOUT_FILENO) != 1 || tcgetattr(STDIN_FILENO, &before_) != 0)
    throw cli::failure{"top needs a terminal; in a script, use `headway status` and `headway actors`"};
  screen_interrupted = 0;
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    handlers_.emplace_back(number, std::signal(number, [](int) { screen_interrupted = 1; }));
  termios raw = before_;
  raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VSUSP] = _POSIX_VDISABLE;
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  put(take_screen);
}

screen::~screen() {
  put(return_screen);
  tcsetattr(STDIN_FILENO, TCSANOW, &before_);
  for (const auto& [number, handler] : handlers_) std::signal(number, handler);
}

std::size_t screen::height() {
  winsize size{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0;
  return known ? size.ws_row : 24;
}

void screen::draw(const page& content) {
  std::string frame = "\x1b[H\x1b[J";
  for (const std::string& line : content.lines() | std::views::take(height())) frame += line + '\n';
  if (frame.ends_with('\n')) frame.pop_back();
  put(frame);
}

char screen::key(duration within) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  const bool pressed = !screen_interrupted && poll(&input, 1, static_cast<int>(within.count())) > 0;
  char which = 0;
  if (screen_interrupted || (pressed && read(STDIN_FILENO, &which, 1) != 1)) return quit;
  return which;
}

}  // namespace headway::terminal
