#include "tools/headway/worker/keeper/wind_down.hpp"

#include <csignal>
#include <map>
#include <ranges>

#include <unistd.h>

namespace headway::worker {
namespace {

constexpr int max_looks = 8;

/// `timeout` would pass the signal on twice, and to a tool's helpers too. It ends when its child does.
bool would_repeat_it(const relative& each) {
  return each.name == "timeout";
}

/// Bubblewrap ends when the command does, and adopts the orphans inside its sandbox.
bool is_transparent(const relative& each) {
  return each.name == "bwrap";
}

/// If the `tee` of `tofu apply | tee log` ended first, the tool would die of SIGPIPE as it winds down.
class pipelines {
public:
  explicit pipelines(const family& living) {
    for (const relative& each : living)
      for (const int number : {STDOUT_FILENO, STDERR_FILENO}) written_.insert(each.pipe_at(number));
    written_.erase("");
  }

  bool is_filter(const relative& each) const {
    return !each.catches_term && written_.contains(each.pipe_at(STDIN_FILENO));
  }

private:
  std::set<std::string> written_;
};

}  // namespace

wind_down::turn wind_down::next_turn(const family& living) const {
  const pipelines pipes{living};
  std::map<pid_t, bool> passes_it_on;
  turn next;
  for (const relative& each : living) {
    const auto parent = passes_it_on.find(each.parent);
    const bool reached = parent == passes_it_on.end() || parent->second || filters_.contains(each.who());
    bool& passes = passes_it_on[each.id];
    if (!reached || done_.contains(each.who())) continue;
    if (is_transparent(each)) {
      passes = true;
    } else if (pipes.is_filter(each)) {
      next.filters.insert(each.who());
    } else if (would_repeat_it(each)) {
      next.passed.push_back(each.who());
      passes = true;
    } else {
      next.asked.push_back(each);
      passes = !each.catches_term || each.is_shell();
    }
  }
  return next;
}

bool wind_down::ask_again() {
  family living;
  turn next;
  // A shell runs its trap only once its child has ended, so it must start none between the look and the
  // signal.
  std::set<pid_t> held;
  for (int looks = 0; looks < max_looks; ++looks) {
    living = look_();
    next = next_turn(living);
    const std::size_t before = held.size();
    for (const relative& each : next.asked)
      if (each.catches_term && each.is_shell() && held.insert(each.id).second) kill(each.id, SIGSTOP);
    if (held.size() == before) break;
  }

  for (const relative& each : next.asked) {
    kill(each.id, SIGTERM);
    done_.insert(each.who());
  }
  // Children first, so that no shell sees a job of its own as stopped.
  for (const relative& each : std::views::reverse(next.asked)) kill(each.id, SIGCONT);
  for (const pid_t each : held) kill(each, SIGCONT);
  done_.insert(next.passed.begin(), next.passed.end());
  filters_ = std::move(next.filters);
  return !living.empty();
}

}  // namespace headway::worker
