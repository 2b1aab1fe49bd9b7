#include "tools/headway/worker/keeper/program.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <ranges>

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tools/headway/worker/keeper/channel.hpp"
#include "tools/headway/worker/keeper/scratch_folder.hpp"
#include "tools/headway/worker/keeper/wind_down.hpp"

namespace headway::worker {
namespace {

/// Lets a helper such as `tee` end by itself, and a daemon leave, just after the command.
constexpr duration straggler_wait{200};
/// Nothing tells of a new orphan, so it has to be looked for.
constexpr duration first_look{10};
constexpr duration last_look{200};
/// How long after the grace a process that cannot be found or killed is waited for.
constexpr duration lost_cause{300};
/// A worker that has said nothing this long after its lease's end is not reading the output either.
constexpr duration silence{500};

launch launch_in(const keeper_order& order, const enclosure& with, const scratch_folder& scratch) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(with.text, '\0')) words.emplace_back(word.begin(), word.end());
  launch how{.input = with.files.at(keeper_order::input).get(),
             .output = with.files.at(keeper_order::output).get(),
             .errors = with.files.at(keeper_order::errors).get()};
  std::size_t at = 1;
  while (how.argv.size() < order.arguments) how.argv.push_back(words.at(at++));
  for (; at + 1 < words.size(); at += 2) how.variables[words[at]] = words[at + 1];
  if (!words.front().empty()) how.variables[words.front()] = scratch.file();
  return how;
}

/// One command, from its start until nothing of it is left.
class kept_run {
public:
  kept_run(const channel& worker, int deaths, const keeper_order& order, enclosure with)
      : worker_{worker},
        deaths_{deaths},
        order_{order},
        readers_{std::move(with.files.at(keeper_order::output_reader)),
                 std::move(with.files.at(keeper_order::errors_reader))},
        held_{with.files.size() > keeper_order::held ? std::move(with.files[keeper_order::held])
                                                     : descriptor{}},
        command_{start_process(launch_in(order, with, scratch_))} {}

  /// Returns the news of its end, and their text.
  std::pair<keeper_news, std::string> see_through() {
    worker_.send(keeper_news{.what = keeper_news::kind::started, .session = command_});
    while (!end_ && from_now() < std::min(order_.stop_at, order_.timeout_at))
      wait(std::min(order_.stop_at, order_.timeout_at));

    if (end_) {
      const instant latest = from_now(straggler_wait);
      while (has_children_ && from_now() < latest && !what_is_left().empty()) wait(from_now(first_look));
    } else {
      cause_ = from_now() < order_.timeout_at ? interruption::worker : interruption::timeout;
    }
    stop();

    auto written = scratch_.read(order_.max_written);
    const keeper_news news{
        .end = *end_, .cause = cause_, .written = written.first, .has_daemons = has_children_};
    return {news, std::move(written.second)};
  }

private:
  bool keeps_daemons() const { return order_.keeps_daemons && cause_ == interruption::none; }

  family what_is_left() const {
    family left = family_of([self = getpid()](const relative& each) { return each.parent == self; });
    if (keeps_daemons()) std::erase_if(left, [&](const relative& each) { return each.session != command_; });
    return left;
  }

  void stop() {
    const instant grace_ends = from_now(order_.grace);
    wind_down gently{[this] { return what_is_left(); }};
    for (duration pause = first_look; has_children_; pause = std::min(2 * pause, last_look)) {
      if (!gently.ask_again() && keeps_daemons()) return;
      const instant next_look = from_now(pause);
      if (wait(std::min(next_look, grace_ends))) pause = first_look / 2;
      if (from_now() >= grace_ends) break;
    }
    const instant latest = from_now(keeps_daemons() ? duration{} : lost_cause);
    while (has_children_ && (kill_all(what_is_left()) || !end_ || from_now() < latest))
      wait(from_now(first_look));
  }

  /// Until that time, or until something happens. True if a child has died.
  bool wait(instant latest) {
    // Then the command must be able to print, or it could not wind down.
    const bool unread = !has_worker_ || (order_.stop_at != at_once && from_now(-silence) > order_.stop_at);
    std::array<pollfd, 4> watched{{{deaths_, POLLIN},
                                   {has_worker_ ? worker_.get() : -1, POLLIN},
                                   {unread ? readers_[0].get() : -1, POLLIN},
                                   {unread ? readers_[1].get() : -1, POLLIN}}};
    const duration left = std::chrono::ceil<duration>(latest - from_now());
    poll(watched.data(), watched.size(),
         static_cast<int>(std::clamp<duration>(left, {}, std::chrono::hours{1}).count()));
    if (watched[1].revents != 0) hear_worker();
    for (std::size_t n = 0; n < readers_.size(); ++n)
      if (watched.at(n + 2).revents != 0) discard(readers_.at(n), latest);
    return watched[0].revents != 0 && reap();
  }

  void hear_worker() {
    keeper_order heard;
    has_worker_ = worker_.receive(heard).has_value();
    order_.stop_at = has_worker_ ? heard.stop_at : at_once;
  }

  static void discard(descriptor& reader, instant latest) {
    std::array<char, 16384> bytes{};
    ssize_t count = 0;
    while ((count = read(reader.get(), bytes.data(), bytes.size())) > 0 && from_now() < latest) {
    }
    if (count == 0) reader = descriptor{};
  }

  bool reap() {
    signalfd_siginfo heard{};
    std::ignore = read(deaths_, &heard, sizeof heard);
    bool any = false;
    for (siginfo_t child{};; child = {}, any = true) {
      has_children_ = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | __WALL) == 0;
      if (!has_children_ || child.si_pid == 0) return any;
      if (child.si_pid == command_ && !end_) end_ = ending_of(child);
    }
  }

  const channel& worker_;
  int deaths_;
  keeper_order order_;
  std::array<descriptor, 2> readers_;  ///< While we hold them, the command gets no SIGPIPE.
  descriptor held_;
  scratch_folder scratch_;
  pid_t command_;  ///< Also its session.
  bool has_worker_ = true;
  bool has_children_ = true;
  std::optional<ending> end_;
  interruption cause_ = interruption::none;
};

void keep(const channel& worker, int deaths, const keeper_order& order, enclosure with) {
  std::optional<kept_run> run;
  try {
    if (from_now() >= order.stop_at) throw_errno("the lease ended before the command could start", ETIME);
    run.emplace(worker, deaths, order, std::move(with));
  } catch (const std::runtime_error& cause) {
    const auto* const numbered = dynamic_cast<const std::system_error*>(&cause);
    worker.send(keeper_news{.what = keeper_news::kind::not_started,
                            .error = numbered != nullptr ? numbered->code().value() : 0},
                cause.what());
    return;
  }
  const auto [news, text] = run->see_through();
  run.reset();
  if (!worker.send(news, text)) shutdown(worker.get(), SHUT_RDWR);
}

}  // namespace

int keep_runs() {
  // A signal that is meant for all, as at a shutdown, is the worker's to act on.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  try {
    const descriptor deaths =
        opened(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch children");
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0) throw_errno("cannot adopt orphans");
    prctl(PR_SET_NAME, "run-keeper");
    scratch_folder::sweep();

    const channel worker{descriptor{STDIN_FILENO}};
    keeper_order order;
    while (auto with = worker.receive(order))
      if (!with->files.empty()) keep(worker, deaths.get(), order, *std::move(with));
    return 0;
  } catch (const std::exception& cause) {
    fmt::print(stderr, "headway: a command's keeper has failed: {}\n", cause.what());
    return 1;
  }
}

}  // namespace headway::worker
