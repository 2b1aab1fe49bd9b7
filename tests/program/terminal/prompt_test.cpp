// The prompt and `top`, on a pseudo-terminal.
#include <array>
#include <csignal>
#include <cstdlib>

#include <catch2/catch.hpp>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "tests/support/server.hpp"

namespace headway::test {
namespace {

/// A command of the program, and a user at its keyboard.
class on_terminal {
public:
  on_terminal(const server& headway, const std::string& command)
      : process_{{.argv = headway_with({command}),
                  .variables = {{"HEADWAY_API", headway.api_url()},
                                {"HEADWAY_TOKEN", std::string{api_token}},
                                {"HOME", headway.folder()},
                                {"TERM", "xterm"},
                                {"NO_COLOR", "1"}},
                  .input = device_.get(),
                  .output = device_.get(),
                  .errors = device_.get()}} {}

  /// Waits until the program reads single keys, as it does at the prompt.
  void type(std::string_view keys) const {
    until([&] { return !reads_lines(); });
    REQUIRE(write(keyboard_.get(), keys.data(), keys.size()) == std::ssize(keys));
  }

  /// Waits for the text to be printed after whatever was last waited for.
  void shows(std::string_view text) {
    INFO("waiting for " << text);
    until([&] {
      std::array<char, 4096> bytes{};
      for (ssize_t count = 0; (count = read(keyboard_.get(), bytes.data(), bytes.size())) > 0;)
        unread_.append(bytes.data(), static_cast<std::size_t>(count));
      return unread_.contains(text);
    });
    unread_.erase(0, unread_.find(text) + text.size());
  }

  bool reads_lines() const {
    termios modes{};
    tcgetattr(device_.get(), &modes);
    return (modes.c_lflag & ICANON) != 0;
  }

  /// Waits until the program is asleep, as it would be by the time that a person pressed Ctrl-C.
  void signal(int number) const {
    until([&] { return read_file("/proc/" + std::to_string(process_.id()) + "/stat").contains(") S "); });
    process_.signal_group(number);
  }

  int status() const { return process_.wait(patience).value().status; }

private:
  int open_device() const {
    const winsize size{.ws_row = 40, .ws_col = 120};
    unlockpt(keyboard_.get());
    ioctl(keyboard_.get(), TIOCSWINSZ, &size);
    return ioctl(keyboard_.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY);
  }

  descriptor keyboard_ =
      worker::opened(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK), "open a pseudo-terminal");
  descriptor device_ = worker::opened(open_device(), "open a pseudo-terminal");
  worker::process process_;
  std::string unread_;
};

}  // namespace

TEST_CASE("the prompt completes commands, options, lanes and keys") {
  const server headway;
  headway.push({});
  on_terminal user{headway, "console"};
  user.shows("headway> ");
  user.type("pa\t");
  user.shows("park  pause");
  user.type("u\tweb\t\n");
  user.shows("Lane webhooks is paused.");
  user.shows("headway> ");
  user.type("ex\t--la\tweb\tgit\t\n");
  user.shows("github:acme/app#7 in lane webhooks");
  user.shows("paused");
  user.shows("headway> ");
  user.type("\x04");
  CHECK(user.status() == 0);
  CHECK(user.reads_lines());
}

TEST_CASE("the prompt outlives a mistake and an interrupt, and its history outlives it") {
  const server headway;
  on_terminal first{headway, "console"};
  first.shows("headway> ");
  first.type("show 999999\n");
  first.shows("headway: ");
  first.shows("headway> ");
  first.type("resume web");
  first.shows("resume web");
  first.type("\x15pause webhooks\n");
  first.shows("is paused.");
  first.shows("headway> ");
  first.type("\x04");
  REQUIRE(first.status() == 0);

  on_terminal second{headway, "console"};
  second.shows("headway> ");
  second.type("half a line");
  second.shows("half a line");
  second.signal(SIGINT);
  second.shows("headway> ");
  second.type("\x1b[A\n");
  second.shows("Lane webhooks is paused.");
}

TEST_CASE("top follows the server, and gives the terminal back however it ends") {
  const server headway;
  on_terminal user{headway, "top"};
  user.shows("supervisor");
  headway.push({});
  headway.post("/v1/lanes/webhooks/claim");
  user.type("h");
  user.shows("Sorted by handled");
  user.shows("github:acme/app#7");
  if (GENERATE(true, false))
    user.type("q");
  else
    user.signal(SIGTERM);
  user.shows("\x1b[?1049l");
  CHECK(user.status() == 0);
  CHECK(user.reads_lines());
}

}  // namespace headway::test
